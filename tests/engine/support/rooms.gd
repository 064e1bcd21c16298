extends RefCounted
## Square rooms with doors, for dungeons.

const World := preload("res://support/world.gd")
const SIDE := 8.0
const HEIGHT := 3.5
const WIDE := 1.4
## It is too narrow for a radius of 0.4 m.
const NARROW := 0.7


## `doors` are the widths of the doors toward +x, -z, -x and +z. A width of 0 is no door.
static func colliders(doors) -> Node3D:
	var room = Node3D.new()
	World.slab(room, Vector3(SIDE, 0.4, SIDE), Vector3.ZERO)
	World.slab(room, Vector3(SIDE, 0.4, SIDE), Vector3.UP * (HEIGHT + 0.4))
	World.box(room, Vector3(1.6, HEIGHT, 1.6), Vector3(0.3, HEIGHT / 2, 0.2))
	for side in 4:
		var turn = Basis(Vector3.UP, side * PI / 2)
		var length = (SIDE - doors[side]) / 2
		for way in [-1, 1]:
			var at = Vector3(SIDE / 2 - 0.1, HEIGHT / 2, way * (SIDE - length) / 2)
			World.box(room, Vector3(0.2, HEIGHT, length), turn * at, turn)
		World.box(
			room, Vector3(0.2, 1, SIDE), turn * Vector3(SIDE / 2 - 0.1, HEIGHT - 0.5, 0), turn
		)
	return room


## The scene of a room with its own mapper, baked while `parent` holds nothing else.
static func saved(parent, doors, voxel_size := 0.25, is_fitted := false) -> PackedScene:
	var room = colliders(doors)
	var mapper = NavigationMapper3D.new()
	mapper.data.voxel_size = voxel_size
	room.add_child(mapper)
	await parent.get_tree().physics_frame
	parent.add_child(room)
	if is_fitted:
		mapper.fit_to_colliders()
	await mapper.bake_finished
	await parent.get_tree().process_frame
	for node in room.find_children("*", "", true, false):
		node.owner = room
	var scene = PackedScene.new()
	scene.pack(room)
	room.free()
	var path = "user://room_%d.scn" % [doors, voxel_size, is_fitted].hash()
	ResourceSaver.save(scene, path)
	return ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)


static func place(parent, scene, cell: Vector2i, quarters := 0) -> Node3D:
	var room = scene.instantiate()
	room.position = Vector3(cell.x, 0, cell.y) * SIDE
	room.rotation.y = quarters * PI / 2
	parent.add_child(room)
	return room


static func mapper_of(room):
	return room.get_child(-1)


## A free point on a room's floor.
static func corner(room) -> Vector3:
	return room.global_transform * Vector3(2.5, 0, 2.5)
