extends RefCounted
## Builds small scenes for the search and agent tests.


static func body(parent, shape, at := Vector3.ZERO, basis := Basis.IDENTITY):
	var node = StaticBody3D.new()
	node.transform = Transform3D(basis, at)
	add_shape(node, shape)
	parent.add_child(node)
	return node


static func add_shape(node, shape, at := Vector3.ZERO):
	var collider = CollisionShape3D.new()
	collider.shape = shape
	collider.position = at
	node.add_child(collider)
	return collider


static func box(parent, size, at := Vector3.ZERO, basis := Basis.IDENTITY):
	var shape = BoxShape3D.new()
	shape.size = size
	return body(parent, shape, at, basis)


## A single square in the local yz plane.
static func quad(parent, side, at := Vector3.ZERO, basis := Basis.IDENTITY):
	var a = Vector3(0, -side, -side) / 2
	var b = Vector3(0, side, -side) / 2
	var shape = ConcavePolygonShape3D.new()
	shape.set_faces([a, b, -a, a, -a, -b])
	shape.backface_collision = true
	return body(parent, shape, at, basis)


## Six walls round a cube of free space.
static func room(parent, side, at):
	for axis in 3:
		for direction in [-1, 1]:
			var size = Vector3.ONE * (side + 0.4)
			var offset = Vector3.ZERO
			size[axis] = 0.2
			offset[axis] = direction * (side / 2.0 + 0.1)
			box(parent, size, at + offset)


## A floor at y = 0, and on it a wall at x = 0 that is open only beyond z = 5.
static func walled_yard(parent):
	box(parent, Vector3(60, 1, 60), Vector3(0, -0.5, 0))
	return box(parent, Vector3(0.4, 60, 40), Vector3(0, 0, -15))


## A mapper that bakes only when it is told to.
static func mapper(parent, size := Vector3(20, 10, 20), voxel_size := 0.25):
	var node = NavigationMapper3D.new()
	node.auto_bake = NavigationMapper3D.BAKE_NEVER
	node.data.size = size
	node.data.voxel_size = voxel_size
	parent.add_child(node)
	return node


static func baked(parent, size := Vector3(20, 10, 20), voxel_size := 0.25):
	var node = mapper(parent, size, voxel_size)
	node.bake(false)
	await node.bake_finished
	return node


static func settings(values := {}):
	var result = NavPathSettings.new()
	for key in values:
		assert(key in result, "NavPathSettings has no " + key)
		result.set(key, values[key])
	return result


static func walker(values := {}):
	return settings(values.merged({agent_type = NavPathSettings.AGENT_WALKER, agent_radius = 0.4}))


## A box that is given by the middle of its top.
static func slab(parent, size, top):
	return box(parent, size, top - Vector3.UP * size.y / 2)


## A flight that rises toward +x from `foot`, and the middle of its upper end.
static func stairs(parent, foot, count, rise, run := 0.3, width := 3.0):
	for step in count:
		var top = foot + Vector3((step + 0.5) * run, (step + 1) * rise, 0)
		slab(parent, Vector3(run, (step + 1) * rise, width), top)
	return foot + Vector3(count * run, count * rise, 0)


## A ramp whose surface rises toward +x from `foot`, and the middle of its upper end.
static func ramp(parent, foot, length, degrees, width := 3.0):
	var turn = Basis(Vector3.BACK, deg_to_rad(degrees))
	box(parent, Vector3(length, 0.2, width), foot + turn * Vector3(length / 2.0, -0.1, 0), turn)
	return foot + turn * Vector3(length, 0, 0)


## Bakes with these properties of the map's data.
static func baked_with(parent, values, size := Vector3(30, 20, 20)):
	var node = mapper(parent, size)
	for key in values:
		assert(key in node.data, "NavigationMapData has no " + key)
		node.data.set(key, values[key])
	node.bake(false)
	await node.bake_finished
	return node


static func sphere(radius):
	var shape = SphereShape3D.new()
	shape.radius = radius
	return shape


## A body with a sphere and a navigator, which nothing moves.
static func agent(parent, at, radius := 0.5):
	var node = CharacterBody3D.new()
	node.position = at
	add_shape(node, sphere(radius))
	var navigator = Navigator3D.new()
	navigator.name = "Navigator3D"
	node.add_child(navigator)
	parent.add_child(node)
	return navigator


## Collects the arguments of every emission of a signal.
static func record(emitted: Signal) -> Array:
	var calls = []
	var collect = func(a = null, b = null): calls.append(a if b == null else [a, b])
	emitted.connect(collect)
	return calls


## The first leg of `path` on which the physics engine finds `shape` touching something, or -1.
static func first_contact(node, path, shape) -> int:
	var space = node.get_world_3d().direct_space_state
	var query = PhysicsShapeQueryParameters3D.new()
	query.shape = shape
	# With physics on its own thread a new size is only queued, until a getter flushes it.
	PhysicsServer3D.shape_get_data(shape.get_rid())
	for leg in path.size() - 1:
		# A cast ignores what it starts in, and long ones lose precision, so go in short steps.
		var steps = maxi(1, ceili(path[leg].distance_to(path[leg + 1]) / 4.0))
		for step in steps:
			query.transform.origin = path[leg].lerp(path[leg + 1], float(step) / steps)
			query.motion = Vector3.ZERO
			if not space.intersect_shape(query, 1).is_empty():
				return leg
			query.motion = (path[leg + 1] - path[leg]) / steps
			if space.cast_motion(query)[0] < 1.0:
				return leg
	return -1
