extends SceneTree
## Compares the height mapper's default search with AStarGrid2D, over mountains of 300 m on 4 km.

const World := preload("res://support/world.gd")
const Land := preload("res://support/land.gd")
const Timing := preload("timing.gd")
const SIZE := 4000.0
## The pairs of cells for each number of cells along a side.
const PAIRS := {64: 400, 256: 100, 1024: 20}


func _initialize():
	await process_frame
	print("| Cells | Bake | Search | AStarGrid2D | Speed-up | Cost over the optimum: mean, worst |")
	print("|--:|--:|--:|--:|--:|--:|")
	var image = Land.image(1025)
	for count in PAIRS:
		await _run(image, count)
	quit()


func _run(image, count):
	var began = Time.get_ticks_usec()
	var values = {size = Vector2.ONE * SIZE, height_image = image, height_scale = 300.0}
	var mapper = await Land.baked(root, values.merged({samples_per_dimension = count}))
	var bake = (Time.get_ticks_usec() - began) / 1000.0
	var peer = _peer(mapper, count)
	var random = RandomNumberGenerator.new()
	random.seed = count
	var cell = func(): return Vector2i(random.randi() % count, random.randi() % count)
	var cells = range(PAIRS[count]).map(func(_index): return [cell.call(), cell.call()])
	var points = cells.map(func(pair): return pair.map(mapper.cell_to_world))
	var ours = Timing.mean_usec(points, mapper.find_path)
	var theirs = Timing.mean_usec(cells, peer.get_point_path)
	var exact = World.settings({heuristic_weight = 1, los_optimization = false})
	var ratios = []
	for pair in points:
		var least = mapper.find_path(pair[0], pair[1], exact).cost
		ratios.append(mapper.find_path(pair[0], pair[1]).cost / least if least > 0 else 1.0)
	var mean = ratios.reduce(func(sum, ratio): return sum + ratio) / ratios.size()
	var row = [count, bake, ours, theirs, theirs / ours, mean, ratios.max()]
	print("| %d² | %.0f ms | %.0f µs | %.0f µs | %.1f× | %.3f, %.3f |" % row)
	mapper.queue_free()


## It has the same price for a metre over each cell. It can't charge for climbing.
func _peer(mapper, count):
	var peer = AStarGrid2D.new()
	peer.region = Rect2i(0, 0, count, count)
	peer.default_estimate_heuristic = AStarGrid2D.HEURISTIC_OCTILE
	peer.diagonal_mode = AStarGrid2D.DIAGONAL_MODE_ONLY_IF_NO_OBSTACLES
	peer.update()
	for index in count * count:
		var cell = Vector2i(index % count, index / count)
		peer.set_point_weight_scale(cell, mapper.get_cell_cost(cell))
	return peer
