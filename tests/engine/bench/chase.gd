extends SceneTree
## 1,000 navigators chase one moving target, among pillars and in a maze. It reports the time of
## their searches, with the field that they share and with a search each.

const World := preload("res://support/world.gd")
const SIZE := Vector3(120, 10, 120)
const COUNT := 1000
const WARM_UP_TICKS := 120
const TICKS := 480

var _usec := 0
var _answers := 0
var _length := 0.0


func _initialize():
	await process_frame
	NavigatorManager.get_singleton().dynamic_load_balancing = false
	print("| Level | Navigators | Searches | Paths/s | Time a frame | A path | Length | Ratio |")
	print("|---|---|---|--:|--:|--:|--:|--:|")
	for title in ["Pillars", "Maze"]:
		var level = Node3D.new()
		level.name = title
		root.add_child(level)
		World.slab(level, Vector3(SIZE.x, 1, SIZE.z), Vector3.DOWN * 4)
		for x in range(-6, 7):
			for z in range(-6, 7):
				# A maze's pillars are joined into walls, with one gap in five.
				var width = 9 if title == "Maze" and (x + 2 * z) % 5 != 0 else 3
				World.box(level, Vector3(width, 20, 3), Vector3(x * 9 + (z * 5 % 3), 0, z * 9))
		await World.baked(level, SIZE)
		for kind in [NavPathSettings.AGENT_WALKER, NavPathSettings.AGENT_FLYER]:
			var own = await _run(level, kind, false, 0.0)
			await _run(level, kind, true, own)
		level.free()
	quit()


func _run(level, kind, shares, peer_usec):
	var cast = Node3D.new()
	level.add_child(cast)
	var walks = kind == NavPathSettings.AGENT_WALKER
	var target = Node3D.new()
	cast.add_child(target)
	var random = RandomNumberGenerator.new()
	random.seed = 1
	for index in COUNT:
		var body = Node3D.new()
		var navigator = Navigator3D.new()
		body.position = Vector3(
			random.randf_range(-55, 55), -4, random.randi_range(-6, 5) * 9 + 4.5
		)
		body.position.y += 0.0 if walks else random.randf_range(1, 7)
		navigator.settings.agent_type = kind
		# Only navigators with the same settings share a field.
		navigator.settings.heuristic_weight += 0.0 if shares else index * 1e-6
		navigator.target_node = target
		navigator.path_ready.connect(_count)
		var follower = NavFollower3D.new()
		follower.speed = 3
		body.add_child(navigator)
		body.add_child(follower)
		cast.add_child(body)
	for tick in WARM_UP_TICKS + TICKS:
		if tick == WARM_UP_TICKS:
			_usec = 0
			_answers = 0
			_length = 0.0
		target.position = Vector3(-25 + 5.0 * tick / 60, -4 if walks else 0, 4.5)
		await physics_frame
	var usec = float(_usec) / TICKS
	var row = [level.name, "Walkers" if walks else "Flyers", "Shared" if shares else "Own"]
	row += [_answers * 60 / TICKS, usec, float(_usec) / _answers, _length / _answers]
	row += ["%.2f" % (usec / peer_usec) if shares else ""]
	print("| %s | %s | %s | %d | %.0f µs | %.1f µs | %.1f m | %s |" % row)
	cast.free()
	return usec


func _count(result):
	_usec += result.cpu_usec
	_answers += 1
	_length += result.length
