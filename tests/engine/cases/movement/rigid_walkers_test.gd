extends "res://support/movement_case.gd"
## Rigid walkers of each shape on steps, stairs, seams and ramps.

const NO_PHYSICS_THREAD := "it reads the bodies' places in every tick"
const BUILDS := [
	"character",
	"rigid capsule",
	"rigid cylinder",
	"rigid cylinder locked",
	"rigid box",
	"rigid box locked",
]
## For each build.
const TRIPS := 8


func test_each_shape_arrives_over_steps_stairs_seams_and_ramps():
	var random = RandomNumberGenerator.new()
	random.seed = 1
	await _make_trips(random, TRIPS)


func test_none_flies_over_a_steep_ramp():
	var yard = _yard(20)
	World.slab(yard, Vector3(20, 1, 8), Vector3.ZERO)
	var top = World.ramp(yard, Vector3(-2, 0, 0), 4, 44)
	World.slab(yard, Vector3(5, 0.2, 3), top + Vector3.RIGHT * 2.5)
	await map_for(self, World.walker(), Vector3(18, 12, 12))
	var ends = [top + Vector3.RIGHT * 3, Vector3(-6, 0, 0)]
	var walkers = []
	for build in BUILDS:
		for speed in [3.0, 7.0]:
			walkers.append(Mover.new(yard, build, ends[1], World.walker()))
			walkers[-1].frame = yard
			walkers[-1].follower.speed = speed
			walkers[-1].title += " at %d m/s" % speed
	for end in ends:
		for walker in walkers:
			walker.track.clear()
			walker.go(end)
		await arrive(walkers, 8)
		for walker in walkers:
			var over = func(at): return at.y - clampf((at.x + 2) * tan(deg_to_rad(44)), 0, top.y)
			# A flat sole stands on its rim, and a capsule on the side of its lower half.
			var slope = deg_to_rad(44)
			var is_round = walker.shape is CapsuleShape3D
			var needed = 0.4 * (1 / cos(slope) - 1 if is_round else tan(slope))
			var title = "%s, bound for %s, is over the ramp" % [walker.title, end]
			check_near(most(walker.track, over), needed, 0.12, title)
		await play(walkers, 0.5)


func test_each_shape_crosses_ridges_and_thin_kerbs():
	var walkers = []
	for degrees in [0, 20, 32, 44]:
		var yard = _yard(degrees)
		yard.position.y = degrees / 1.5
		World.slab(yard, Vector3(12, 0.5, 10), Vector3.ZERO)
		var roof = ConvexPolygonShape3D.new()
		var corners = []
		for z in [-5, 5]:
			var ridge = Vector3(0, 2 * tan(deg_to_rad(degrees)), z)
			corners += [Vector3(-2, 0, z), Vector3(2, 0, z), ridge]
		roof.points = corners
		if degrees:
			World.add_shape(
				World.slab(yard, Vector3.ONE * 0.1, Vector3.ZERO), roof, Vector3.UP * 0.05
			)
		else:
			World.slab(yard, Vector3(0.06, 0.2, 10), Vector3.UP * 0.2)
		for build in BUILDS:
			for side in [0, 3]:
				walkers.append(Mover.new(yard, build, Vector3(-4, 0, -side), World.walker()))
				walkers[-1].frame = yard
				walkers[-1].title += " at %d°" % degrees
	await map_for(self, World.walker(), Vector3(16, 72, 16))
	for walker in walkers:
		walker.go(-walker.body.position)
	await arrive(walkers, 5)


func test_none_is_thrown_back_by_a_step_whichever_tick_meets_it():
	var walkers = []
	var heights = [0.15, 0.2, 0.3, 0.38]
	for index in heights.size():
		var floor_at = Vector3.UP * 4 * index
		World.slab(self, Vector3(14, 0.5, 4), floor_at)
		World.slab(self, Vector3(7, 0.5, 4), floor_at + Vector3(3.5, heights[index], 0))
		for build in ["rigid capsule", "rigid cylinder", "rigid box"]:
			for phase in 8:
				var at = floor_at + Vector3(-5 - phase * 0.011, 0.02, 0)
				walkers.append(Mover.new(self, build, at, World.walker()))
				walkers[-1].title += " %d at a step of %.2f m" % [phase, heights[index]]
	await map_for(self, World.walker(), Vector3(16, 34, 6))
	for index in walkers.size():
		var storey = index * heights.size() / walkers.size()
		walkers[index].go(Vector3(5, 4 * storey + heights[storey], 0))
	await arrive(walkers, 5)
	for walker in walkers:
		var near = walker.track.filter(func(at): return absf(at.x) < 1.5)
		var speeds = range(1, near.size()).map(func(it): return (near[it] - near[it - 1]).x / TICK)
		check_near(speeds.min(), walker.follower.speed, 0.5, walker.title)


func _make_trips(random, count):
	var yard = _yard(random.randf_range(10, 35))
	var places = _furnish(yard)
	var mapper = await map_for(self, World.walker(), Vector3(28, 10, 28))
	var walkers = []
	for _trip in count:
		var first = random.randi() % places.size()
		var second = (first + random.randi_range(1, places.size() - 1)) % places.size()
		var ends = [places[first], places[second]].map(
			func(at): return at + Vector3(random.randf() - 0.5, 0, random.randf() - 0.5)
		)
		var result = mapper.find_path(
			yard.to_global(ends[0]), yard.to_global(ends[1]), World.walker()
		)
		check_eq(result.code, NavPathResult.FOUND, str(ends))
		for build in BUILDS:
			walkers.append(Mover.new(yard, build, ends[0] + Vector3.UP * 0.02, World.walker()))
			walkers[-1].frame = yard
			walkers[-1].title += " from %s to %s," % ends
			walkers[-1].go(ends[1])
	await arrive(walkers, 12)
	for walker in walkers:
		check_near(walker.body.global_basis.y, Vector3.UP, 0.05, walker.describe() + " leans")


## A node that is turned off the grid.
func _yard(degrees):
	var yard = Node3D.new()
	yard.rotation_degrees.y = degrees
	add_child(yard)
	return yard


## Builds on a floor of tiles, and returns places to go to.
func _furnish(yard):
	for tile in 25:
		World.slab(yard, Vector3(4, 1, 4), Vector3(tile % 5 - 2, 0, tile / 5 - 2) * 4)
	var tops = [
		World.stairs(yard, Vector3(0, 0, -6), 6, 0.2),
		World.stairs(yard, Vector3(0, 0, -2), 3, 0.38, 0.5),
		World.ramp(yard, Vector3(0, 0, 2), 3, 25),
		World.ramp(yard, Vector3(0, 0, 6), 2, 40),
	]
	var places = [Vector3(-8, 0, -6), Vector3(-8, 0, 6)]
	for top in tops:
		places.append(top + Vector3.RIGHT * 1.5)
		World.slab(yard, Vector3(3, top.y, 3), places[-1])
	for index in 3:
		places.append(Vector3(-4, [0.04, 0.35, 0.15][index], index * 4 - 4))
		World.slab(yard, Vector3(3, 1, 3), places[-1])
	return places
