extends SceneTree
## Compares a search with AStar3D's, and a bake with one physics query for each voxel.
## The one argument, which may be left out, is a level as an .obj file.

const World := preload("res://support/world.gd")
const Levels := preload("res://support/levels.gd")
const Timing := preload("timing.gd")
const SIDE := 80
const PAIRS := 100
const VOXEL := 0.25
## The physics peer is timed on this many random voxels, and scaled to all of them.
const QUERIES := 200000

var _random := RandomNumberGenerator.new()


func _initialize():
	await process_frame
	_random.seed = 1
	print("\n| In Godot | VoxNav | Peer | Ratio |\n|---|--:|--:|--:|")
	await _search()
	for path in OS.get_cmdline_user_args():
		await _bake(path)
	quit()


func _search():
	var blocked = _plates()
	var triples = PackedInt32Array()
	for at in blocked:
		triples.append_array([at.x, at.y, at.z])
	var mapper = World.mapper(root)
	mapper.bake_from_voxels(Vector3i.ONE * SIDE, triples)
	var before = OS.get_static_memory_usage()
	var peer = _graph(blocked)
	var peer_bytes = OS.get_static_memory_usage() - before
	var cells = []
	while cells.size() < PAIRS:
		var pair = [_below(Vector3i.ONE * SIDE), _below(Vector3i.ONE * SIDE)]
		if not (pair[0] in blocked or pair[1] in blocked):
			cells.append(pair)
	var point = World.settings({agent_radius = 0.0})
	var points = cells.map(func(pair): return pair.map(mapper.voxel_to_world))
	var ids = cells.map(func(pair): return pair.map(_id))
	var ours = Timing.mean_usec(points, mapper.find_path.bind(point))
	var theirs = Timing.mean_usec(ids, peer.get_point_path)
	print("| A path on 80³, and AStar3D's | %.1f µs | %.0f µs | %.0f× |" % _row(ours, theirs))
	var megabytes = mapper.data.get_stats().memory_bytes / 1e6
	print("| Their memory | %.2f MB | %.0f MB | %.0f× |" % _row(megabytes, peer_bytes / 1e6))
	mapper.queue_free()
	await process_frame


func _bake(path):
	var mapper = await Levels.baked(_level(), Levels.read(path), VOXEL)
	var passes = []
	var longest = 0
	# Frames follow each other at once, so the longest is how long the main thread was held.
	OS.low_processor_usage_mode_sleep_usec = 200
	for _pass in 3:
		var began = Time.get_ticks_usec()
		var last = began
		mapper.bake()
		while mapper.is_baking():
			await process_frame
			longest = maxi(longest, Time.get_ticks_usec() - last)
			last = Time.get_ticks_usec()
		passes.append((last - began) / 1000.0)
	passes.sort()
	var row = [path.get_file().get_basename()] + _row(passes[1], _querying_msec(mapper))
	print("| Baking %s, and a query for each voxel | %.0f ms | %.0f ms | %.0f× |" % row)
	print("| The longest frame of those bakes | %.1f ms | | |" % (longest / 1000.0))


func _level():
	var level = Node3D.new()
	root.add_child(level)
	return level


func _querying_msec(mapper):
	var query = PhysicsShapeQueryParameters3D.new()
	query.shape = BoxShape3D.new()
	query.shape.size = Vector3.ONE * VOXEL
	var space = mapper.get_world_3d().direct_space_state
	var size = mapper.data.get_dimensions()
	var places = range(QUERIES).map(
		func(_index): return Transform3D(Basis.IDENTITY, mapper.voxel_to_world(_below(size)))
	)
	var began = Time.get_ticks_usec()
	for place in places:
		query.transform = place
		space.intersect_shape(query, 1)
	return (Time.get_ticks_usec() - began) / 1000.0 / QUERIES * size.x * size.y * size.z


func _plates():
	var blocked = {}
	for plate in 90:
		var low = _below(Vector3i.ONE * SIDE)
		var extent = _below(Vector3i.ONE * 30) + Vector3i.ONE * 4
		extent[plate % 3] = 1
		for offset in _box(extent.min(Vector3i.ONE * SIDE - low)):
			blocked[low + offset] = true
	return blocked


## Each free voxel is joined to its free neighbours, of 26.
func _graph(blocked):
	var graph = AStar3D.new()
	var earlier = _box(Vector3i.ONE * 3).slice(0, 13).map(func(at): return at - Vector3i.ONE)
	for at in _box(Vector3i.ONE * SIDE):
		if not blocked.has(at):
			graph.add_point(_id(at), at)
			for step in earlier:
				var other = at + step
				if other == other.clampi(0, SIDE - 1) and not blocked.has(other):
					graph.connect_points(_id(at), _id(other))
	return graph


func _box(size):
	return range(size.x * size.y * size.z).map(
		func(at): return Vector3i(at % size.x, at / size.x % size.y, at / size.x / size.y)
	)


func _id(at):
	return at.x + SIDE * (at.y + SIDE * at.z)


func _below(size):
	return Vector3i(_random.randi() % size.x, _random.randi() % size.y, _random.randi() % size.z)


func _row(ours, theirs):
	return [ours, theirs, theirs / ours]
