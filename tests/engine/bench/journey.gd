extends SceneTree
## An anchor travels over hills and rocks at 20 m/s, with followers. The argument is the kilometres.

const World := preload("res://support/world.gd")
const Flyer := preload("res://support/flyer.gd")
const Memory := preload("res://support/memory.gd")
const Walker := preload("res://support/walker.gd")
const Pacer := preload("pacer.gd")
const SPEED := 20.0
const CHUNK := 32
## Chunks of colliders to each side of the anchor.
const REACH := 4

var _chunks := {}
var _hills := HeightMapShape3D.new()
var _random := RandomNumberGenerator.new()


func _initialize():
	await process_frame
	var kilometres = int((OS.get_cmdline_user_args() + PackedStringArray(["20"]))[0])
	_random.seed = 1
	_hills.map_width = CHUNK + 1
	_hills.map_depth = CHUNK + 1
	var height_of = func(index): return _height_at(index % (CHUNK + 1), index / (CHUNK + 1))
	_hills.map_data = range((CHUNK + 1) ** 2).map(height_of)
	var anchor = NavBakeAnchor3D.new()
	var mapper = NavigationMapper3D.new()
	mapper.streaming = true
	_load_land(0.0)
	[anchor, mapper].map(root.add_child)
	await mapper.bake_finished
	var followers = [Walker.new(root, Vector3(-3, 0, 0), Vector3.ZERO, "Node3D")]
	followers.append(Flyer.new(root, "Node3D", Vector3(-3, 4, 0)))
	followers[1].navigator.radius = 0.5
	followers[1].navigator.target_offset = Vector3.UP * 3
	for it in followers:
		it.navigator.target_node = anchor
		it.follower.speed = SPEED * 1.3
		it.follower.acceleration = 100
	print(
		"| Travelled | Memory | Tick: median, 99th, worst | Frames with no land | Farthest follower |"
	)
	print("|--:|--:|--:|--:|--:|")
	for quarter in 4:
		await _travel(anchor, mapper, followers, kilometres * 250.0 * (quarter + 1))
	quit()


func _travel(anchor, mapper, followers, end):
	var pacer = Pacer.new()
	var times = []
	var waits = 0
	var lag = 0.0
	while anchor.position.x < end:
		anchor.position.x += SPEED / 60
		_load_land(anchor.position.x)
		await pacer.frame(self)
		times.append(NavigatorManager.get_singleton().get_solver_time_usec())
		var points = followers.map(func(it): return it.body.position) + [anchor.position]
		waits += int(not points.all(mapper.is_known))
		lag = maxf(lag, points.map(anchor.position.distance_to).max())
	var row = [end / 1000, Memory.resident_megabytes()]
	row += [0.5, 0.99, 1.0].map(func(share): return Pacer.quantile(times, share) / 1000.0)
	print("| %.1f km | %d MB | %.2f, %.2f, %.1f ms | %d | %.0f m |" % (row + [waits, lag]))


## It is 0 along the way of the anchor.
func _height_at(x, z):
	return 1.5 * sin(x * TAU / CHUNK) * sin(z * TAU / CHUNK)


func _load_land(x):
	var middle = floori(x / CHUNK)
	for column in range(middle - REACH, middle + REACH + 1):
		if column not in _chunks:
			_chunks[column] = range(-REACH, REACH).map(_add_chunk.bind(column))
	for chunk in _chunks.get(middle - REACH - 1, []):
		chunk.free()
	_chunks.erase(middle - REACH - 1)


func _add_chunk(row, column):
	var body = World.body(root, _hills, Vector3(column + 0.5, 0, row + 0.5) * CHUNK)
	for _rock in 6:
		var at = Vector3(_random.randf_range(-15, 15), 0, _random.randf_range(-15, 15))
		World.add_shape(body, World.sphere(_random.randf_range(1, 2.5)), at)
	return body
