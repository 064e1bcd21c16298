extends SceneTree
## How long walkers wait on a large map, and how long the frames get while the map changes under
## them.

const World := preload("res://support/world.gd")
const Walker := preload("res://support/walker.gd")
const WALKERS := 30

var _level: Node3D


func _initialize():
	await process_frame
	print("| With %d walkers | Result |\n|---|--:|" % WALKERS)
	await _town()
	# A frame that waits for nothing takes as long as the main thread's work.
	Engine.max_fps = 0
	OS.low_processor_usage_mode_sleep_usec = 1
	await _rebakes()
	await _obstacles()
	quit()


func _begin():
	if _level:
		_level.free()
	_level = Node3D.new()
	root.add_child(_level)


func _bake(size):
	var mapper = World.mapper(_level, size)
	mapper.bake()
	await mapper.bake_finished
	return mapper


## Plain nodes that cross the middle from `reach` metres away.
func _walkers(reach):
	var walkers = []
	for index in WALKERS:
		var from = Vector3.RIGHT.rotated(Vector3.UP, index * TAU / WALKERS) * reach
		walkers.append(Walker.new(_level, from, -from, "Node3D"))
	return walkers


func _town():
	_begin()
	World.slab(_level, Vector3(1200, 1, 1200), Vector3.ZERO)
	for plot in 900:
		var at = Vector3(plot % 30 - 14.5, 0, plot / 30 - 14.5) * 40
		World.box(_level, Vector3(20, 12, 14), at, Basis(Vector3.UP, plot))
	await _bake(Vector3(1200, 16, 1200))
	Engine.max_fps = 60
	var waiting = _walkers(100)
	var first = 0
	var frames = 0
	while waiting:
		await process_frame
		frames += 1
		waiting = waiting.filter(func(walker): return walker.navigator.get_result() == null)
		first += int(waiting.size() == WALKERS)
	var row = "| Frames until the first and the last path of 200 m, in a town of 1,200 m | %d, %d |"
	print(row % [first + 1, frames])


func _rebakes():
	_begin()
	var faces = PackedVector3Array()
	for index in 708 * 708:
		for corner in [[0, 0], [1, 0], [0, 1], [1, 0], [1, 1], [0, 1]]:
			var at = Vector2(index % 708 + corner[0] - 354, index / 708 + corner[1] - 354) * 0.25
			faces.append(Vector3(at.x, 0.3 * sin(at.x * 0.4) * sin(at.y * 0.3), at.y))
	var shape = ConcavePolygonShape3D.new()
	shape.set_faces(faces)
	World.body(_level, shape)
	var mapper = await _bake(Vector3(178, 12, 178))
	var walkers = _walkers(60)
	while walkers.any(func(walker): return walker.navigator.get_result() == null):
		await process_frame
	await _longest_frame(1.0)
	var quiet = []
	var busy = []
	for index in 15:
		quiet.append(await _longest_frame(0.5))
		var at = walkers[index].body.position.move_toward(Vector3.ZERO, 6)
		World.box(_level, Vector3.ONE, at)
		mapper.rebake_region(AABB(at - Vector3.ONE * 2, Vector3.ONE * 4))
		busy.append(await _longest_frame(0.5))
	quiet.sort()
	busy.sort()
	var row = "| Longest frame of a 4 m rebake on a million triangles, and with none (medians) | %s |"
	print(row % ("%.1f ms, %.1f ms" % [busy[7], quiet[7]]))


func _obstacles():
	_begin()
	World.slab(_level, Vector3(100, 1, 100), Vector3.ZERO)
	await _bake(Vector3(100, 10, 100))
	var random = RandomNumberGenerator.new()
	random.seed = 4
	var carousel = Node3D.new()
	_level.add_child(carousel)
	for _index in 200:
		var obstacle = NavObstacle3D.new()
		obstacle.size = Vector3(0.6, 2, 0.6)
		obstacle.position = Vector3(random.randf_range(-28, 28), 1, random.randf_range(-28, 28))
		carousel.add_child(obstacle)
	create_tween().tween_property(carousel, "rotation:y", 1.0, 20)
	await _longest_frame(1.0)
	var alone = await _longest_frame(5.0)
	_walkers(45)
	await _longest_frame(2.0)
	var row = "| Longest frame in 5 s among 200 moving obstacles, and with no walkers | %s |"
	print(row % ("%.1f ms, %.1f ms" % [await _longest_frame(5.0), alone]))


## In milliseconds, without the time that the main thread waited for a core.
func _longest_frame(seconds):
	var end = Time.get_ticks_usec() + seconds * 1e6
	var last = _own_usec()
	var longest = 0
	while Time.get_ticks_usec() < end:
		await process_frame
		var now = _own_usec()
		longest = maxi(longest, now - last)
		last = now
	return longest / 1000.0


func _own_usec():
	while true:
		var waited = _waited_usec()
		var now = Time.get_ticks_usec()
		if waited == _waited_usec():
			return now - waited


## Only Linux tells how long a thread has waited.
func _waited_usec():
	var stats = FileAccess.open("/proc/thread-self/schedstat", FileAccess.READ)
	return int(stats.get_line().get_slice(" ", 1)) / 1000 if stats else 0
