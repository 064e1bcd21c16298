extends Node3D
## Sends the drone from stop to stop, and keeps the score. Its NavFollower3D does the flying.
##
## The doors of the kitchen and the boiler room are shut. The only ways in are the serving
## hatch and the duct, which are 10 cm wider than the drone.

signal stop_reached(stop: Marker3D)
signal stop_missed(stop: Marker3D)

var stops: Array[Marker3D] = []
var arrivals := 0
var contacts := 0

var _index := 0

@onready var mapper: NavigationMapper3D = $NavigationMapper3D
@onready var drone: CharacterBody3D = $Drone
@onready var navigator: Navigator3D = $Drone/Navigator3D
@onready var _figures: Label = %Figures


func _ready() -> void:
	stops.assign($Stops.get_children())
	navigator.navigation_finished.connect(_on_navigation_finished)
	navigator.target_position = stops[_index].global_position


func _process(_delta: float) -> void:
	_figures.text = "%s\n%d\n%d" % [stops[_index].name, arrivals, contacts]


func _physics_process(_delta: float) -> void:
	contacts += drone.get_slide_collision_count()


func _on_navigation_finished() -> void:
	# Navigation also finishes at the end of a path that stops short of the target.
	if navigator.is_target_reached():
		arrivals += 1
		stop_reached.emit(stops[_index])
	else:
		stop_missed.emit(stops[_index])
	_index = (_index + 1) % stops.size()
	navigator.target_position = stops[_index].global_position
