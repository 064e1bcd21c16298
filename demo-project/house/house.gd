extends Node3D
## Click to move a party of walkers. `pick()` finds the storey that a click means.

const Member := preload("res://common/tint.gd")
const Storey := preload("res://house/storey.gd")
## A mouse that moves farther than this while its button is down turns the camera. In pixels.
const DRAG := 6.0

var _pressed_at := Vector2.ZERO

@onready var mapper: NavigationMapper3D = $NavigationMapper3D
@onready var leader: Member = $Party/Leader
@onready var camera: Camera3D = $OrbitCamera/Camera3D
@onready var _roof: NavRoof3D = $Building/NavRoof3D
@onready var _marker: Node3D = $Marker
@onready var _figures: Label = %Figures


func _ready() -> void:
	leader.navigator.target_desired_distance = 0.3
	leader.navigator.path_ready.connect(_on_path_ready)
	# Each member follows the one before, and makes way for them.
	for index in range(1, $Party.get_child_count()):
		var member: Member = $Party.get_child(index)
		member.navigator.target_node = $Party.get_child(index - 1)
		member.navigator.avoidance_priority = 1.0 / (index + 1)


func _physics_process(delta: float) -> void:
	var feet := leader.global_position
	for child in $Building.get_children():
		if child is Storey:
			(child as Storey).reveal(feet, _roof.covers(feet), delta)


func _unhandled_input(event: InputEvent) -> void:
	var button := event as InputEventMouseButton
	if not button or button.button_index != MOUSE_BUTTON_LEFT:
		return
	if button.pressed:
		_pressed_at = button.position
	elif button.position.distance_to(_pressed_at) < DRAG and mapper.is_baked():
		_send_to(button.position)


func _send_to(pixel: Vector2) -> void:
	var origin := camera.project_ray_origin(pixel)
	var picked := mapper.pick(origin, camera.project_ray_normal(pixel), leader.global_position)
	if picked:
		leader.navigator.target_position = picked["position"]
		_marker.global_position = picked["position"]
		_marker.show()


func _on_path_ready(result: NavPathResult) -> void:
	_figures.text = "%.1f m in %d µs\n%d" % [result.length, result.cpu_usec, result.links.size()]
