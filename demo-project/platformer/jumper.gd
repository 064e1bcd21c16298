extends "res://common/tint.gd"
## Stretches when it takes off, and squashes when it lands. Its NavFollower3D does the jumping.

## Under this height it is in the water, and starts again.
const WATER_LEVEL := -3.0

var _tween: Tween

@onready var follower: NavFollower3D = $NavFollower3D
@onready var model: Node3D = $Model
@onready var _start := position


func _physics_process(_delta: float) -> void:
	if position.y < WATER_LEVEL:
		position = _start


func _on_took_off(_details: Dictionary) -> void:
	_spring_from(1.45)


func _on_landed(_details: Dictionary) -> void:
	_spring_from(0.55)


## Scales only the model, so that the collision shape keeps its size.
func _spring_from(height: float) -> void:
	var width := 1.0 / sqrt(height)
	model.scale = Vector3(width, height, width)
	if _tween:
		_tween.kill()
	_tween = create_tween().set_trans(Tween.TRANS_BACK)
	_tween.tween_property(model, ^"scale", Vector3.ONE, 0.4)
