extends SceneTree
## A NavCrowd3D of 10,000 that chases a moving target among pillars, with default settings and a
## MultiMesh. It reports the whole process's time for a tick.

const World := preload("res://support/world.gd")
const CpuClock := preload("res://bench/cpu_clock.gd")
const SIZE := Vector3(200, 10, 200)
const COUNT := 10000
const WARM_UP_TICKS := 180
const TICKS := 480


func _initialize():
	await process_frame
	# Frames that wait for nothing are short, so searches get what they would at 60 Hz.
	NavigatorManager.get_singleton().dynamic_load_balancing = false
	NavigatorManager.get_singleton().max_frame_time_usec = 5000
	var level = Node3D.new()
	root.add_child(level)
	World.slab(level, Vector3(SIZE.x, 1, SIZE.z), Vector3.DOWN * 4)
	for x in range(-10, 11):
		for z in range(-10, 11):
			World.box(level, Vector3(1.6, 20, 1.6), Vector3(x * 9, 0, z * 9))
	await World.baked(level, SIZE)
	print("| NavCrowd3D | CPU time a tick | An agent | Wall time a tick | Longest tick |")
	print("|---|--:|--:|--:|--:|")
	for walks in [true, false]:
		await _run(level, walks)
	quit()


func _run(level, walks):
	var crowd = NavCrowd3D.new()
	crowd.settings = World.walker() if walks else World.settings()
	crowd.settings.agent_radius = 0.4
	crowd.multimesh_instance = MultiMeshInstance3D.new()
	crowd.multimesh_instance.multimesh = MultiMesh.new()
	crowd.target_node = Node3D.new()
	var clock = CpuClock.new()
	[crowd.multimesh_instance, crowd.target_node, clock].map(crowd.add_child)
	level.add_child(crowd)
	for index in COUNT:
		var y = -4 if walks else index % 5 * 1.5 - 3
		crowd.add_agent(Vector3(index / 100 * 1.5 - 95, y, index % 100 * 1.5 - 75))
	var began = 0
	var longest = 0
	for tick in WARM_UP_TICKS + TICKS:
		if tick == WARM_UP_TICKS:
			clock.start()
			began = Time.get_ticks_usec()
			longest = 0
		crowd.target_node.position = Vector3(94.5, -4 if walks else 0, tick / 12.0 - 30)
		var before = Time.get_ticks_usec()
		await physics_frame
		longest = maxi(longest, Time.get_ticks_usec() - before)
	var wall = (Time.get_ticks_usec() - began) / 1000.0 / TICKS
	var usec = clock.elapsed_usec() / TICKS
	var row = ["10,000 walkers" if walks else "10,000 flyers", usec / 1000, usec / COUNT]
	print("| %s | %.2f ms | %.2f µs | %.2f ms | %.1f ms |" % (row + [wall, longest / 1000.0]))
	crowd.free()
