extends "res://support/scene_case.gd"
## The map has the shapes that the physics engine collides, or says why not.


func test_empty_shapes_are_skipped_in_silence():
	World.box(self, Vector3.ONE)
	var body = PhysicsServer3D.body_create()
	var unset = PhysicsServer3D.heightmap_shape_create()
	PhysicsServer3D.body_set_mode(body, PhysicsServer3D.BODY_MODE_STATIC)
	var cube = BoxShape3D.new()
	PhysicsServer3D.body_add_shape(body, cube.get_rid(), Transform3D(Basis(), Vector3.UP * 2))
	PhysicsServer3D.body_add_shape(body, unset, Transform3D(), true)
	PhysicsServer3D.body_set_space(body, get_world_3d().space)
	for shape in [ConcavePolygonShape3D.new(), ConvexPolygonShape3D.new()]:
		var holder = World.body(self, BoxShape3D.new())
		PhysicsServer3D.body_add_shape(holder.get_rid(), shape.get_rid(), Transform3D(), true)
		holder.set_meta("shape", shape)
	await physics_frames(2)
	var mapper = await World.baked(self)
	check_eq(mapper.data.get_stats().blocked, 2 * 64)
	PhysicsServer3D.free_rid(body)
	PhysicsServer3D.free_rid(unset)


func test_a_shape_is_read_from_its_resource_and_not_from_the_server():
	var shape = World.sphere(2.0)
	World.body(self, shape)
	PhysicsServer3D.shape_set_data(shape.get_rid(), 0.5)
	var mapper = await World.baked(self)
	check(is_blocked(mapper, Vector3.RIGHT * 1.8))


func test_an_excluded_csg_child_is_named():
	var root = CSGBox3D.new()
	root.use_collision = true
	var child = CSGSphere3D.new()
	child.name = "Lamp%d" % get_instance_id()
	child.position.y = 2
	child.add_to_group("props")
	root.add_child(child)
	add_child(root)
	expect_warning('"%s" is baked although it is in the excluded group "props"' % child.name)
	var mapper = await World.baked_with(self, {exclusion_groups = ["props"]})
	mapper.bake()
	await mapper.bake_finished
