extends SceneTree
## Digs a block out of a wall and puts it back, in worlds of more and more chunk colliders.

const World := preload("res://support/world.gd")
const CpuClock := preload("cpu_clock.gd")
const Pacer := preload("pacer.gd")
const CHUNK := 16
const DIGS := 40
const DOOR := Vector3(8.5, 2.5, 8.5)

var _cube = BoxMesh.new().get_faces()


func _initialize():
	await process_frame
	print("| Chunks | Frames until it is in paths: median, worst | Main thread | All threads |")
	print("|--:|--:|--:|--:|")
	for side in [16, 48, 144]:
		await _run(side)
	quit()


## A floor of blocks, and a wall of 4 m across it.
func _chunk_shape(is_dug):
	var faces = PackedVector3Array()
	for index in CHUNK * (CHUNK + 4):
		var at = Vector3(index / CHUNK, 0, index % CHUNK)
		at = (at if at.x < CHUNK else Vector3(8, at.x - CHUNK + 1, at.z)) + Vector3.ONE / 2
		if not (is_dug and at == DOOR):
			faces.append_array(Transform3D(Basis(), at) * _cube)
	var shape = ConcavePolygonShape3D.new()
	shape.set_faces(faces)
	return shape


func _run(side):
	var world = Node3D.new()
	var clock = CpuClock.new()
	var mapper = NavigationMapper3D.new()
	mapper.streaming = true
	[clock, mapper, NavBakeAnchor3D.new()].map(world.add_child)
	var plain = _chunk_shape(false)
	var collider
	for index in side * side:
		var at = Vector3(index % side - side / 2, 0, index / side - side / 2) * CHUNK
		var body = World.body(world, plain, at)
		collider = body.get_child(0) if at == Vector3.ZERO else collider
	root.add_child(world)
	await mapper.bake_finished
	var pacer = Pacer.new()
	var settings = World.settings({agent_radius = 0.3})
	var is_open = func():
		return (
			mapper.find_path(DOOR + Vector3.LEFT * 2, DOOR + Vector3.RIGHT * 2, settings).length
			< 4.5
		)
	is_open.call()
	await pacer.frames(self, 120)
	var rows = [[], [], []]
	for dig in DIGS:
		collider.shape = _chunk_shape(dig % 2 == 0)
		clock.start()
		var times = []
		var seen = [dig % 2 != 0]
		while seen[0] != (dig % 2 == 0):
			times.append(await pacer.frame(self))
			var began = Time.get_ticks_usec()
			seen[0] = is_open.call()
			times[-1] += Time.get_ticks_usec() - began
		rows[0].append(times.size())
		rows[1].append(times.reduce(func(sum, time): return sum + time) / 1000.0)
		await pacer.frames(self, 10)
		rows[2].append(clock.elapsed_usec() / 1000.0)
	var medians = rows.map(Pacer.quantile)
	var row = [side * side, medians[0], rows[0].max(), medians[1], medians[2]]
	print("| %d | %d, %d | %.1f ms | %.0f ms |" % row)
	world.free()
