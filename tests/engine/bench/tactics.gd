extends SceneTree
## Compares find_places() and is_visible() with what a script can do with physics rays, on each
## level of a folder.

const Timing := preload("timing.gd")
const World := preload("res://support/world.gd")
const Levels := preload("res://support/levels.gd")
const RAYS := 20000
const FIGHTS := 60
const EYES := Vector3.UP * 1.6
## The script tries the points of a grid of this many metres round the subject.
const GRID := 1.0

var _mapper: NavigationMapper3D
var _space: PhysicsDirectSpaceState3D
var _ray := PhysicsRayQueryParameters3D.new()
var _query := NavPlaceQuery.new()
var _walker: NavPathSettings = World.walker({accept_incomplete_path = false})


func _initialize():
	var folder = OS.get_cmdline_user_args()[0]
	_query.visibility = NavPlaceQuery.HIDDEN
	_query.count = 5
	print(
		(
			"| Level | `find_places()` | Script | Speed-up | Path to the first "
			+ "| `is_visible()` | Physics ray | Speed-up | Differ |"
		)
	)
	print("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
	await process_frame
	for file in DirAccess.get_files_at(folder):
		if file.ends_with(".obj"):
			await _run(folder.path_join(file))
	quit()


func _run(path):
	var level = Node3D.new()
	root.add_child(level)
	var faces = Levels.read(path)
	_mapper = await Levels.baked(level, faces)
	_space = level.get_world_3d().direct_space_state
	seed(1)
	var points = _floor_points(faces)
	print("| %s | %s | %s |" % [path.get_file().get_basename(), _places(points), _rays(points)])
	level.free()


## Points all over the largest floor.
func _floor_points(faces):
	var random = RandomNumberGenerator.new()
	random.seed = 1
	var best = [0.0, Vector3.ZERO]
	for _try in 30:
		var from = _mapper.get_closest_point(Levels.point_near(faces, random), _walker)
		var span = 0.0
		for _point in 8:
			span += _near(from, 1e4).distance_to(_near(from, 1e4))
		best = [span, from] if span > best[0] else best
	return range(500).map(func(_index): return _near(best[1], 1e4))


func _near(from, radius):
	return _mapper.get_random_reachable_point(from, radius, _walker)


func _places(points):
	var fights = points.slice(0, FIGHTS).map(func(at): return [at, _near(at, 15.0) + EYES])
	var own = func(from, subject): return _mapper.find_places(_query, from, subject, _walker)
	var lengths = [0.0, 0.0]
	for fight in fights:
		var firsts = [own.callv(fight), _scripted_places.callv(fight)]
		if firsts[0] and firsts[1]:
			for side in 2:
				lengths[side] += _mapper.find_path(fight[0], firsts[side][0], _walker).length
	var times = [Timing.mean_usec(fights, own), Timing.mean_usec(fights, _scripted_places)]
	var extra = (lengths[0] - lengths[1]) / FIGHTS
	return "%.0f µs | %.0f µs | %.0f× | %+.1f m" % [times[0], times[1], times[1] / times[0], extra]


func _scripted_places(from, subject):
	var found = []
	var steps = int(_query.max_distance / GRID)
	for x in range(-steps, steps + 1):
		for z in range(-steps, steps + 1):
			var over = subject + Vector3(x, 0, z) * GRID
			if over.distance_to(subject) > _query.max_distance:
				continue
			var ground = _hit(over + Vector3.UP, over + Vector3.DOWN * 10)
			if ground and _hit(subject, ground.position + EYES):
				var result = _mapper.find_path(from, ground.position, _walker)
				if result.path_found and not result.target_adjusted:
					found.append([result.length, ground.position])
	found.sort()
	var places = []
	for entry in found:
		var is_apart = places.all(func(at): return at.distance_to(entry[1]) >= _query.spacing)
		if is_apart and entry[0] <= _query.max_travel:
			places.append(entry[1])
		if places.size() == _query.count:
			break
	return places


func _hit(from, to):
	_ray.from = from
	_ray.to = to
	return _space.intersect_ray(_ray)


func _rays(points):
	var pairs = range(RAYS).map(
		func(_index): return [points.pick_random() + EYES, points.pick_random() + EYES]
	)
	var differing = pairs.filter(
		func(pair): return _mapper.is_visible(pair[0], pair[1]) != _hit.callv(pair).is_empty()
	)
	var own = Timing.mean_usec(pairs, func(from, to): _mapper.is_visible(from, to))
	var its = Timing.mean_usec(
		pairs,
		func(from, to):
			_ray.from = from
			_ray.to = to
			_space.intersect_ray(_ray)
	)
	var clear = differing.filter(_is_clear_cut).size()
	return "%.2f µs | %.2f µs | %.1f× | %d, %d" % [own, its, its / own, differing.size(), clear]


## Whether physics gives one answer for a ray and for those 10 cm to each side of it.
func _is_clear_cut(pair):
	var answer = _hit.callv(pair).is_empty()
	var turn = Basis.looking_at(pair[1] - pair[0])
	for eighth in 8:
		var aside = turn * Vector3.UP.rotated(Vector3.FORWARD, eighth * TAU / 8) * 0.1
		if _hit(pair[0] + aside, pair[1] + aside).is_empty() != answer:
			return false
	return true
