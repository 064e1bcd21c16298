extends "res://common/tint.gd"
## Gives a capsule its size. Nothing here is for navigation: the Navigator3D measures the shape.

@export var radius := 0.25
@export var height := 1.7


func _enter_tree() -> void:
	var collider: CollisionShape3D = $CollisionShape3D
	var body: MeshInstance3D = $Body
	for capsule: Resource in [collider.shape, body.mesh]:
		capsule.set(&"radius", radius)
		capsule.set(&"height", height)
	collider.position.y = height / 2.0
	body.position.y = height / 2.0
	($Visor as Node3D).position = Vector3(0, height - radius, 0.06 - radius)
