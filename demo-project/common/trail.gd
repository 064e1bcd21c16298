extends "res://common/tube.gd"
## Draws where its parent has been.

## The distance between its points.
@export var spacing := 0.2
@export var length := 10.0
## The trail moves with this node. Without one, it stays where it is in the world.
@export var carrier: Node3D

var _points := PackedVector3Array()

## Where it was placed on its parent.
@onready var _offset := position
@onready var _parent: Node3D = get_parent()


func _process(_delta: float) -> void:
	var to_world := carrier.global_transform if carrier else Transform3D.IDENTITY
	var head := _parent.to_global(_offset) * to_world
	if _points.is_empty() or head.distance_to(_points[-1]) >= spacing:
		_points.append(head)
		if _points.size() * spacing > length:
			_points.remove_at(0)
	draw(to_world * (_points + PackedVector3Array([head])))
