extends SceneTree
## Compares 100 joined rooms with one bake of them, and times adding a room.

const World := preload("res://support/world.gd")
const Rooms := preload("res://support/rooms.gd")
const Pacer := preload("pacer.gd")
const Timing := preload("timing.gd")
const WIDE := Rooms.WIDE

var _pacer := Pacer.new()
var _random := RandomNumberGenerator.new()


func _initialize():
	await process_frame
	_random.seed = 1
	var scenes = [
		await Rooms.saved(root, [WIDE, WIDE, WIDE, WIDE]),
		await Rooms.saved(root, [WIDE, WIDE, 0.0, WIDE])
	]
	var bare = await _time_bare(scenes[0])
	var dungeon = Node3D.new()
	root.add_child(dungeon)
	var rooms = []
	for index in 100:
		var cell = Vector2i(index % 10, index / 10)
		rooms.append(Rooms.place(dungeon, scenes[_random.randi() % 2], cell, _random.randi() % 4))
	await _pacer.frames(self, 180)
	await _compare_paths(dungeon, rooms)
	print()
	await _add_rooms(dungeon, scenes[0], bare)
	quit()


func _compare_paths(dungeon, rooms):
	var whole = World.mapper(dungeon, Vector3(82, 6, 82))
	whole.join_maps = false
	whole.position = Vector3(36, 1.5, 36)
	whole.bake(false)
	print("| Agent | 100 joined rooms | One bake | Time | Length: mean, worst |")
	print("|---|--:|--:|--:|--:|")
	for kind in ["Walker", "Flyer"]:
		var settings = World.walker() if kind == "Walker" else World.settings({agent_radius = 0.4})
		var lift = Vector3.ZERO if kind == "Walker" else Vector3.UP
		var pairs = []
		while pairs.size() < 200:
			var sides = [0, 8].map(func(x): return rooms[_random.randi() % 10 * 10 + x + 1])
			var pair = sides.map(func(room): return Rooms.corner(room) + lift)
			if whole.is_reachable(pair[0], pair[1], settings):
				pairs.append(pair)
		var finders = [Rooms.mapper_of(rooms[0]), whole].map(
			func(mapper): return mapper.find_path.bind(settings)
		)
		finders.map(func(find): return Timing.mean_usec(pairs, find))
		await _pacer.frames(self, 120)
		var times = finders.map(func(find): return Timing.mean_usec(pairs, find))
		var ratios = pairs.map(
			func(it): return finders[0].callv(it).length / finders[1].callv(it).length
		)
		var mean = ratios.reduce(func(sum, ratio): return sum + ratio) / ratios.size()
		var row = [kind, times[0], times[1], times[0] / times[1], mean, ratios.max()]
		print("| %s | %.0f µs | %.0f µs | %.2f× | %.3f, %.3f |" % row)
	whole.free()


## The microseconds that Godot takes to add a room that has no mapper.
func _time_bare(scene):
	var room = scene.instantiate()
	Rooms.mapper_of(room).free()
	var bare = PackedScene.new()
	bare.pack(room)
	room.free()
	var parent = Node3D.new()
	root.add_child(parent)
	var times = []
	for x in 20:
		times.append(await _pacer.frame(self, Rooms.place.bind(parent, bare, Vector2i(x, 0))))
	parent.free()
	return Pacer.quantile(times)


func _add_rooms(dungeon, scene, bare):
	await _pacer.frames(self, 60)
	var idle = Pacer.quantile(await _pacer.frames(self, 60))
	var columns = [[], [], []]
	for y in 10:
		var first = await _pacer.frame(self, Rooms.place.bind(dungeon, scene, Vector2i(10, y)))
		columns[0].append(first - idle - bare)
		columns[1].append((await _pacer.frames(self, 30)).max() - idle)
	for y in 10:
		var room = Rooms.place(dungeon, scene, Vector2i(-1, y))
		var solver = NavPathSolver.new()
		var to = Rooms.corner(room)
		solver.solve(Rooms.mapper_of(room), to + Vector3.RIGHT * Rooms.SIDE, to, World.walker())
		columns[2].append(0)
		while solver.is_running():
			await _pacer.frame(self)
			columns[2][-1] += 1
	print("| Room added to 100 | In its frame | In the longest later one | Until a path leads in |")
	print("|---|--:|--:|--:|")
	for row in [["Median", 0.5], ["Worst of 10", 1.0]]:
		print(
			(
				"| %s | %d µs | %d µs | %d frames |"
				% ([row[0]] + columns.map(Pacer.quantile.bind(row[1])))
			)
		)
	print(
		"\nLeft out: %d µs for an idle frame, and %d µs for a room with no mapper." % [idle, bare]
	)
