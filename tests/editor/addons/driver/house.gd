@tool
extends RefCounted
## A house with no roof: a hall, stairs to a gallery, and a closet whose door is too narrow.

const HALL := Vector3(-4.5, 0, -2.5)
const GALLERY := Vector3(5.5, 1.2, 3)
const CLOSET := Vector3(5.5, 0, -3.9)
const CLOSET_DOOR := 0.5


static func build(hands):
	var house = hands.add("Node3D", "House")
	var box = func(low: Vector3, high: Vector3):
		hands.box("Part%d" % house.get_child_count(), high - low, (low + high) / 2, house)
	var wall = func(x0, z0, x1, z1, height := 2.4):
		box.call(Vector3(x0 - 0.1, 0, z0 - 0.1), Vector3(x1 + 0.1, height, z1 + 0.1))
	box.call(Vector3(-7.1, -0.3, -5.1), Vector3(7.1, 0, 5.1))
	wall.call(-7, -5, 7, -5)
	wall.call(-7, -5, -7, 5)
	wall.call(7, -5, 7, 5)
	wall.call(-7, 5, 7, 5, 0.8)
	wall.call(-1, -5, -1, 0.9)
	wall.call(-1, 2.1, -1, 5)
	wall.call(2.5, -5, 2.5, -1.5)
	wall.call(2.5, -1.5, 4.4, -1.5)
	wall.call(4.6 + CLOSET_DOOR, -1.5, 7, -1.5)
	box.call(Vector3(-4.5, 0, -0.5), Vector3(-2.8, 0.8, 1))
	box.call(Vector3(4, 0, 1.5), Vector3(6.9, GALLERY.y, 4.9))
	for step in 5:
		box.call(Vector3(2.5 + 0.3 * step, 0, 3.3), Vector3(4, 0.2 * (step + 1), 4.9))
	house.set_display_folded(true)


## A character of 1.8 m that stands on its origin.
static func person(hands, title, at, color):
	var body = hands.add("CharacterBody3D", title, {position = at})
	var shape = CapsuleShape3D.new()
	var mesh = CapsuleMesh.new()
	for each in [shape, mesh]:
		each.radius = 0.35
		each.height = 1.8
	mesh.material = StandardMaterial3D.new()
	mesh.material.albedo_color = color
	hands.add(
		"CollisionShape3D", "CollisionShape3D", {shape = shape, position = Vector3.UP * 0.9}, body
	)
	hands.add("MeshInstance3D", "Mesh", {mesh = mesh, position = Vector3.UP * 0.9}, body)
	return body
