extends "res://support/scene_case.gd"
## The base of the cases that move real bodies, and judge the tracks that they leave.

const TICK := 1.0 / 60
## One body of each class.
const BODIES := ["plain", "character", "rigid capsule"]


## A body with a navigator and a follower. It passes through other movers.
##
## Its `build` begins with "plain", "character" or "rigid". It may name a "cylinder", "box" or
## "sphere" in place of the capsule, and "locked" keeps a rigid body from tipping.
class Mover:
	extends RefCounted

	var title: String
	var body: Node3D
	var shape: Shape3D
	## From the body's origin, which is at a walker's feet, to the middle of its shape.
	var centre: Vector3
	var navigator := Navigator3D.new()
	var follower := NavFollower3D.new()
	## The node in whose space `place` is measured, if not the world's.
	var frame: Node3D
	## Its `place` after each tick of `play`.
	var track: Array[Vector3] = []
	## The details of each `took_off` and `landed`, with the length of `track` then as `tick`.
	var take_offs := []
	var landings := []

	func _init(parent, build, at, settings, radius := 0.4, height := 1.8):
		title = build
		var classes = {plain = Node3D, character = CharacterBody3D, rigid = RigidBody3D}
		body = classes[build.get_slice(" ", 0)].new()
		body.position = at
		shape = _shape_of(build, radius, height)
		settings.agent_radius = radius
		if settings.agent_type == NavPathSettings.AGENT_WALKER:
			settings.agent_height = height
			centre = Vector3.UP * height / 2
		if body is CollisionObject3D:
			World.add_shape(body, shape, centre)
			body.collision_layer = 0
		if "locked" in build:
			body.axis_lock_angular_x = true
			body.axis_lock_angular_z = true
		navigator.settings = settings
		navigator.target_desired_distance = 0.5
		follower.took_off.connect(_note.bind(take_offs))
		follower.landed.connect(_note.bind(landings))
		body.add_child(navigator)
		body.add_child(follower)
		parent.add_child(body)

	func place() -> Vector3:
		return frame.to_local(body.global_position) if frame else body.global_position

	func go(to):
		navigator.target_position = frame.to_global(to) if frame else to

	## Whether physics finds anything more than `depth` inside its shape at a global position.
	func touches(at, depth := 0.0) -> bool:
		var query = PhysicsShapeQueryParameters3D.new()
		query.shape = shape.duplicate()
		if shape is BoxShape3D:
			query.shape.size -= Vector3.ONE * 2 * depth
		else:
			query.shape.radius -= depth
			if not shape is SphereShape3D:
				query.shape.height -= 2 * depth
		query.transform.origin = at + centre
		return not body.get_world_3d().direct_space_state.intersect_shape(query, 1).is_empty()

	## The places of its track, from tick `first` to before `last`, at which it touched anything.
	func contacts(depth := 0.0, first := 0, last := 1 << 30) -> Array:
		return track.slice(first, last).filter(touches.bind(depth))

	func describe() -> String:
		return "%s at %s" % [title, track[-1] if track else place()]

	func _note(details, list):
		list.append(details.merged({tick = track.size()}))

	func _shape_of(build, radius, height) -> Shape3D:
		if "sphere" in build:
			return World.sphere(radius)
		if "box" in build:
			var box = BoxShape3D.new()
			box.size = Vector3(radius * sqrt(2), height, radius * sqrt(2))
			return box
		var round_shape = CylinderShape3D.new() if "cylinder" in build else CapsuleShape3D.new()
		round_shape.radius = radius
		round_shape.height = height
		return round_shape


## A deck or a platform that a script moves.
class Carrier:
	extends AnimatableBody3D

	## Takes the seconds since it was set, and returns the transform relative to `home`.
	var course: Callable
	var home: Transform3D
	var seconds := 0.0

	## `top` is the middle of its top, and its origin.
	func _init(parent, size, top):
		position = top
		home = transform
		add_box(size, Vector3.DOWN * size.y / 2)
		parent.add_child(self)

	func add_box(size, at):
		var box = BoxShape3D.new()
		box.size = size
		World.add_shape(self, box, at)

	func _physics_process(delta):
		if course:
			seconds += delta
			transform = home * course.call(seconds)


## Records the movers' tracks for so many seconds, or until `is_over` holds for each.
##
## A rigid body's node is updated before a tick, and any other body is moved during it. A place
## in a `frame`, which may move during the tick too, is taken as it is drawn.
func play(movers, seconds, is_over := Callable()):
	for _tick in roundi(seconds / TICK):
		for is_rigid in [true, false]:
			await (get_tree().physics_frame if is_rigid else get_tree().process_frame)
			for mover in movers:
				if (mover.body is RigidBody3D and not mover.frame) == is_rigid:
					mover.track.append(mover.place())
		if is_over and movers.all(is_over):
			return


## Plays until all are at their targets, and checks that they got there.
func arrive(movers, seconds):
	await play(movers, seconds, has_arrived)
	for mover in movers:
		check(has_arrived(mover), mover.describe() + " has not arrived")


func has_arrived(mover) -> bool:
	return mover.navigator.is_target_reached() and not mover.navigator.is_in_link()


## Bakes, and prepares the map for `settings`, so that no search waits for a thread.
func map_for(parent, settings, size, values := {}):
	var mapper = await World.baked_with(parent, values, size)
	mapper.find_path(mapper.global_position, mapper.global_position, settings)
	return mapper


## The greatest value of `measure` over a list.
func most(list, measure: Callable) -> float:
	return list.map(measure).max()


## The motions of a ship, as courses for a `Carrier`. Each begins at rest.
## A ship that "tosses" does all the others at once.
func ship_courses() -> Dictionary:
	var way = func(time, speed): return speed * (time - 1 + exp(-time))
	var swell = func(time): return sin(time * 1.2) * (1 - exp(-time))
	var still = Transform3D.IDENTITY
	var courses = {
		sails = func(time): return still.translated(Vector3(0.6, 0, 0.8) * way.call(time, 8)),
		turns = func(time): return still.rotated(Vector3.UP, way.call(time, 0.4)),
		heaves = func(time): return still.translated(Vector3.UP * 1.5 * swell.call(time)),
		rolls = func(time): return still.rotated(Vector3.RIGHT, deg_to_rad(10) * swell.call(time)),
	}
	var parts = [courses.sails, courses.heaves, courses.turns, courses.rolls]
	courses.tosses = func(time):
		return parts.reduce(func(whole, part): return whole * part.call(time), still)
	return courses
