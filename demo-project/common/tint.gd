extends Node3D
## Gives an agent its colour. It moves nothing: the agent's NavFollower3D does that.

## Their materials are local to the scene, so each agent has its own.
@export var parts: Array[GeometryInstance3D] = []
@export var color := Color.WHITE:
	set(value):
		color = value
		if is_node_ready():
			_paint()

@onready var navigator: Navigator3D = $Navigator3D


func _ready() -> void:
	_paint()


func _paint() -> void:
	for part in parts:
		var material := part.material_override as StandardMaterial3D
		material.albedo_color = color
		material.emission = color
