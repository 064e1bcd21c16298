extends Node3D
## Sends four people from stop to stop, and keeps the score. Their NavFollower3Ds do the walking.

signal stop_reached(person: CharacterBody3D, stop: Marker3D)
signal touched(person: CharacterBody3D, contact: KinematicCollision3D)

const SwingDoor := preload("res://home/swing_door.gd")

var people: Array[CharacterBody3D] = []
var stops: Array[Marker3D] = []
var arrivals := 0
var contacts := 0

## The index of the stop that each person is bound for.
var _bound_for: Dictionary[CharacterBody3D, int] = {}

@onready var door: SwingDoor = $House/Door
@onready var _figures: Label = %Figures


func _ready() -> void:
	people.assign($House/People.get_children())
	stops.assign($House/Stops.get_children())
	for person in people:
		_navigator(person).navigation_finished.connect(_on_navigation_finished.bind(person))
		_send(person, person.get_index())


func _process(_delta: float) -> void:
	_figures.text = "%s\n%d\n%d" % ["Open" if door.is_open else "Shut", arrivals, contacts]


func _physics_process(_delta: float) -> void:
	for person in people:
		for index in person.get_slide_collision_count():
			var contact := person.get_slide_collision(index)
			if not (contact.get_collider() as Node).is_in_group(&"floors"):
				contacts += 1
				touched.emit(person, contact)


func _on_navigation_finished(person: CharacterBody3D) -> void:
	# Navigation also finishes in front of the shut door. The person then goes on to the next stop.
	if _navigator(person).is_target_reached():
		arrivals += 1
		stop_reached.emit(person, stops[_bound_for[person]])
	_send(person, _bound_for[person] + 1)


func _send(person: CharacterBody3D, index: int) -> void:
	_bound_for[person] = index % stops.size()
	_navigator(person).target_position = stops[_bound_for[person]].global_position


func _navigator(person: CharacterBody3D) -> Navigator3D:
	return person.get_node("Navigator3D")
