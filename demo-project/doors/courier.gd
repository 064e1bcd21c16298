extends "res://common/tint.gd"
## Shuttles between where it starts and the same spot across the hall.

signal delivered

@onready var _stops: Array[Vector3] = [global_position * Vector3(-1, 1, 1), global_position]


func _ready() -> void:
	super()
	navigator.target_position = _stops[0]


func _on_navigator_target_reached() -> void:
	_stops.reverse()
	navigator.target_position = _stops[0]
	delivered.emit()
