extends "res://support/scene_case.gd"
## A streaming mapper bakes round its anchors, and follows the level with no call.

const FROM := Vector3(-6, 0, 0)
const TO := Vector3(6, 0, 0)
const WALL := Vector3(0.5, 3, 80)

var mapper: NavigationMapper3D


func anchor(parent = self, radius := 12.0):
	var node = NavBakeAnchor3D.new()
	node.radius = radius
	parent.add_child(node)
	return node


func stream(parent = self):
	mapper = NavigationMapper3D.new()
	mapper.streaming = true
	parent.add_child(mapper)
	check_eq(await mapper.bake_finished, OK)


func is_open() -> bool:
	return mapper.is_reachable(FROM, TO, World.walker())


## A change must be in paths within three frames.
func expect_open(expected, message):
	for _frame in 3:
		await physics_frames(1)
		await frames(1)
	check_eq(is_open(), expected, message)


func test_a_collider_that_comes_moves_changes_and_goes_is_baked_again():
	ground(60)
	anchor()
	await stream()
	check(is_open())
	var wall = World.box(self, WALL, Vector3.UP * 1.5)
	await expect_open(false, "it came")
	wall.position.x = 9
	await expect_open(true, "it moved away")
	wall.position.x = 0
	await expect_open(false, "it moved back")
	wall.get_child(0).shape.size.z = 4
	await expect_open(true, "its shape changed")
	wall.get_child(0).shape = BoxShape3D.new()
	wall.get_child(0).shape.size = WALL
	await expect_open(false, "it got another shape")
	wall.get_child(0).disabled = true
	await expect_open(true, "it was disabled")
	wall.get_child(0).disabled = false
	await expect_open(false, "it was enabled")
	wall.queue_free()
	await expect_open(true, "it went")


func test_csg_grid_maps_and_bodies_with_no_node_are_followed():
	ground(60)
	anchor()
	var grid = GridMap.new()
	grid.mesh_library = MeshLibrary.new()
	grid.mesh_library.create_item(0)
	grid.mesh_library.set_item_shapes(0, [BoxShape3D.new(), Transform3D.IDENTITY])
	add_child(grid)
	var csg = CSGBox3D.new()
	csg.use_collision = true
	csg.position = Vector3(-5, 1, 5)
	add_child(csg)
	await stream()
	check(is_blocked(mapper, Vector3(-4.55, 1, 5)))
	csg.size.x = 5
	await eventually(is_blocked.bind(mapper, Vector3(-2.55, 1, 5)), "the CSG box grew")
	grid.set_cell_item(Vector3i(1, 1, 1), 0)
	await eventually(is_blocked.bind(mapper, Vector3(3, 3, 3)), "a cell was set")
	grid.set_cell_item(Vector3i(1, 1, 1), GridMap.INVALID_CELL_ITEM)
	await eventually(func(): return not is_blocked(mapper, Vector3(3, 3, 3)), "it was cleared")
	var shape = BoxShape3D.new()
	var body = PhysicsServer3D.body_create()
	PhysicsServer3D.body_set_mode(body, PhysicsServer3D.BODY_MODE_STATIC)
	PhysicsServer3D.body_add_shape(body, shape.get_rid(), Transform3D(Basis(), Vector3(4, 2, -4)))
	PhysicsServer3D.body_set_space(body, get_world_3d().space)
	await eventually(is_blocked.bind(mapper, Vector3(4, 2, -4)), "a body with no node came")
	PhysicsServer3D.free_rid(body)
	await eventually(func(): return not is_blocked(mapper, Vector3(4, 2, -4)), "it went")


func test_an_agent_stops_where_the_known_land_ends_and_goes_on_as_tiles_arrive():
	World.slab(self, Vector3(300, 1, 12), Vector3.ZERO)
	World.box(self, Vector3(1, 3, 9), Vector3(50, 1.5, 1.5))
	var fixed = anchor()
	await stream()
	var walker = Walker.new(self, Vector3.ZERO, Vector3(70, 0, 0))
	walker.follower.speed = 10
	await physics_frames(240)
	check(walker.body.position.x > 10 and mapper.is_known(walker.body.position), walker.describe())
	check(not mapper.is_known(Vector3(50, 1, 0)) and not walker.navigator.is_target_reachable())
	fixed.reparent(walker.body, false)
	await Walker.arrive(self, [walker], 15)
	check_eq(walker.walls, [])
	check(not mapper.is_known(Vector3.ZERO), "tiles that were left behind are dropped")


func test_edits_and_areas_outlive_their_tiles():
	ground(60)
	var moving = anchor()
	var mud = NavArea3D.new()
	mud.area_name = "mud"
	mud.size = Vector3(2, 4, 80)
	add_child(mud)
	await stream()
	mapper.set_blocking_in_box(AABB(Vector3(2, 0, -1), Vector3(1, 3, 2)), 1.0)
	var before = mapper.find_path(FROM, TO, World.walker())
	check(before.length > 12.2 and before.areas.size() == 1, str(before.path))
	moving.position.x = 5000
	await eventually(func(): return not mapper.is_known(Vector3.ZERO))
	moving.position.x = 0
	await eventually(func(): return mapper.is_known(Vector3.ZERO) and not mapper.is_rebaking())
	var after = mapper.find_path(FROM, TO, World.walker())
	check_near(after.length, before.length, 0.2)
	check_eq(after.areas.size(), 1)


func test_a_walker_100_km_out_arrives_across_a_shift_of_the_origin():
	for shifts_mapper in [true, false]:
		var level = Node3D.new()
		var far = Vector3(100000, 0, -100000)
		add_child(level)
		World.slab(level, Vector3(60, 1, 60), far)
		World.box(level, Vector3(0.5, 3, 10), far + Vector3.UP * 1.5)
		var goal = Marker3D.new()
		goal.position = far + TO
		level.add_child(goal)
		var walker = Walker.new(level, far + FROM, far + TO)
		walker.navigator.target_node = goal
		anchor(walker.body, 16.0)
		await stream(level if shifts_mapper else self)
		await until(func(): return walker.body.position.x > far.x - 3)
		for node in [level] if shifts_mapper else level.get_children():
			node.position -= far
		await Walker.arrive(self, [walker], 8)
		check_eq(walker.walls, [])
		check(is_blocked(mapper, Vector3.UP) and not is_blocked(mapper, Vector3(3, 1, 0)))
		mapper.free()
		level.free()


func test_anchors_far_apart_each_have_their_land():
	var walkers = []
	for x in [0, 3000]:
		var middle = Vector3(x, 0, 0)
		World.slab(self, Vector3(30, 1, 30), middle)
		World.box(self, Vector3(0.5, 3, 6), middle + Vector3.UP * 1.5)
		anchor().position = middle
		walkers.append(Walker.new(self, middle + FROM, middle + TO))
	await stream()
	await Walker.arrive(self, walkers, 8)
	check_eq(walkers[0].walls + walkers[1].walls, [])
	check(not mapper.is_known(Vector3(1500, 0, 0)))


func test_with_no_anchor_the_message_says_what_to_add():
	ground()
	await stream()
	check("NavBakeAnchor3D" in mapper.get_bake_message())
	check(not mapper.is_known(Vector3.ZERO))
	anchor()
	await eventually(mapper.is_known.bind(Vector3.ZERO))
	check(is_open())
