extends CharacterBody3D
## Chases the target. After a catch it heads home for a while, then sets out again.
##
## Its navigator measures the body's collision shape, so a bigger drone needs no other
## settings to keep out of the gaps that it doesn't fit through.

signal caught_target

@export var target: Node3D
@export var speed := 4.0
@export var color := Color.WHITE
@export var retreat_seconds := 5.0

var _retreat_left := 0.0

@onready var navigator: Navigator3D = $Navigator3D
@onready var _home := global_position
@onready var _model: Node3D = $Model


func _ready() -> void:
	# Each drone has its own copies of these materials: they are local to the scene.
	for part: GeometryInstance3D in [$Model/Hull, $PathTube]:
		var material := part.material_override as StandardMaterial3D
		material.albedo_color = color
		material.emission = color


func _physics_process(delta: float) -> void:
	_retreat_left -= delta
	navigator.target_position = target.global_position if _is_chasing() else _home
	if navigator.is_navigation_finished():
		return
	var to_next := navigator.get_next_path_position() - global_position
	# Stop at a waypoint, not past it: there may be a wall just behind.
	velocity = (to_next / delta).limit_length(speed)
	move_and_slide()
	_lean_into_flight(delta)


func _is_chasing() -> bool:
	return _retreat_left <= 0.0


func _lean_into_flight(delta: float) -> void:
	var level_speed := Vector2(velocity.x, velocity.z).length()
	var weight := 1.0 - exp(-8.0 * delta)
	_model.rotation.x = lerpf(_model.rotation.x, -0.3 * level_speed / speed, weight)
	if level_speed > 0.1:
		_model.rotation.y = lerp_angle(_model.rotation.y, atan2(-velocity.x, -velocity.z), weight)


func _on_navigator_target_reached() -> void:
	if _is_chasing():
		_retreat_left = retreat_seconds
		caught_target.emit()
