extends Node3D
## A storey or a roof, which fades when it would hide the party.

const ABOVE := 0.04
const AROUND := 0.16
const FADE_PER_SECOND := 4.0

@export var height := 3.0
@export var floors: StandardMaterial3D
@export var walls: StandardMaterial3D


func reveal(feet: Vector3, is_inside: bool, delta: float) -> void:
	# It appears while the party is still on the stairs up to it.
	var level := feet.y + 1.0 - global_position.y
	var is_above := is_inside and level < 0.0
	_fade(floors, ABOVE if is_above else 1.0, delta)
	_fade(walls, ABOVE if is_above else AROUND if is_inside and level < height else 1.0, delta)


func _fade(material: StandardMaterial3D, alpha: float, delta: float) -> void:
	material.albedo_color.a = move_toward(material.albedo_color.a, alpha, FADE_PER_SECOND * delta)
	if material.albedo_color.a < 1.0:
		material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	else:
		material.transparency = BaseMaterial3D.TRANSPARENCY_DISABLED
