extends Node3D
## Areas and tactics on one bake. The gate, the road, the pond and the couriers have no script:
## see their nodes in the inspector. This one sends the player, and tells the guards of a trespass.

const Guard := preload("res://tactics/guard.gd")
const Walker := preload("res://common/tint.gd")
## The navigation layer that both teams have. Only the red team has the second.
const EVERYONE := 1
## A mouse that moves farther than this while its button is down turns the camera. In pixels.
const DRAG := 6.0
const DRAGONFLY_SPEED := 1.6

var guards: Array[Guard] = []

var _pressed_at := Vector2.ZERO

@onready var mapper: NavigationMapper3D = $NavigationMapper3D
@onready var player: Walker = $Player
@onready var _camera: Camera3D = $OrbitCamera/Camera3D
@onready var _dragonfly: PathFollow3D = $Flight/Dragonfly
@onready var _gate: NavArea3D = $Level/Gate/NavArea3D
@onready var _curtain: Node3D = $Level/Gate/Curtain
@onready var _gate_label: Label3D = $Level/Gate/Label


func _ready() -> void:
	guards.assign($Guards.get_children())


func _physics_process(delta: float) -> void:
	_dragonfly.progress += DRAGONFLY_SPEED * delta


func _unhandled_input(event: InputEvent) -> void:
	var button := event as InputEventMouseButton
	if not button or button.button_index != MOUSE_BUTTON_LEFT:
		return
	if button.pressed:
		_pressed_at = button.position
	elif button.position.distance_to(_pressed_at) < DRAG and mapper.is_baked():
		_send_to(button.position)


func _send_to(pixel: Vector2) -> void:
	var origin := _camera.project_ray_origin(pixel)
	var picked := mapper.pick(origin, _camera.project_ray_normal(pixel), player.global_position)
	if picked:
		player.navigator.patrol_points = []
		player.navigator.target_position = picked["position"]


func _on_player_area_changed(area_name: StringName, is_inside: bool) -> void:
	if area_name == &"yard":
		for guard in guards:
			guard.intruder = $Player/Eyes if is_inside else null


func _on_gate_toggled(is_red_only: bool) -> void:
	_gate.set_navigation_layer_value(EVERYONE, not is_red_only)
	_curtain.visible = is_red_only
	_gate_label.text = "Gate: red only" if is_red_only else "Gate: open to all"


func _on_road_toggled(is_preferred: bool) -> void:
	get_tree().set_group(&"roads", &"enabled", is_preferred)
