extends "res://support/movement_case.gd"
## Crawlers lie flat on floors, walls, ceilings and a planet, at a steady distance.

const NO_PHYSICS_THREAD := "it reads the bodies' places in every tick"
const CRAWLERS := ["plain sphere", "character sphere", "rigid sphere"]
const RADIUS := 0.3
## Half of the room's inside.
const HALF := 3.0


func test_every_body_crawls_from_the_floor_over_a_wall_to_the_ceiling():
	var room = Node3D.new()
	add_child(room)
	World.room(room, 2 * HALF, Vector3.ZERO)
	room.rotation_degrees.y = 20
	await map_for(self, _settings(), Vector3(10, 8, 10))
	await _tour(_release(self, room))


func test_every_body_does_so_in_a_ship_that_tosses():
	var ship = Carrier.new(self, Vector3(7, 0.2, 7), Vector3.DOWN * HALF)
	ship.add_box(Vector3(0.2, 2 * HALF, 7), Vector3(HALF + 0.1, HALF, 0))
	ship.add_box(Vector3(7, 0.2, 7), Vector3.UP * (2 * HALF + 0.1))
	var room = Node3D.new()
	room.position.y = HALF
	ship.add_child(room)
	await map_for(room, _settings(), Vector3(9, 9, 9), {include_dynamic_bodies = true})
	var crawlers = _release(self, room) + _release(room, room)
	ship.course = ship_courses().tosses
	await _tour(crawlers)


func test_every_body_goes_round_a_planet():
	World.body(self, World.sphere(4))
	await map_for(self, _settings(), Vector3(12, 12, 12))
	var crawlers = CRAWLERS.map(func(build): return _crawler(self, build, Vector3.UP * 4.5))
	await play(crawlers, 0.5)
	var leans = {}
	for crawler in crawlers:
		leans[crawler] = []
		crawler.track.clear()
		crawler.go(Vector3(1, -3, 1).normalized() * 4.4)
	for _round in 80:
		await play(crawlers, 0.1)
		for crawler in crawlers:
			leans[crawler].append(rad_to_deg(crawler.body.global_basis.y.angle_to(crawler.place())))
		if crawlers.all(has_arrived):
			break
	for crawler in crawlers:
		var gaps = crawler.track.map(func(at): return at.length() - 4 - RADIUS)
		check(has_arrived(crawler), crawler.describe())
		check_near(leans[crawler].max(), 0, 15, crawler.title + " leans")
		check(
			gaps.min() > 0 and gaps.max() < 0.4,
			"%s: %s" % [crawler.title, [gaps.min(), gaps.max()]]
		)


func test_a_flat_body_whose_sphere_starts_in_the_floor_rises_and_climbs_a_wall():
	World.room(self, 2 * HALF, Vector3.ZERO)
	await map_for(self, _settings(), Vector3(8, 8, 8))
	var crawlers = []
	for build in ["plain box", "character box", "rigid box"]:
		for x in [-2.0, 0.0, 2.0, 2.6]:
			var at = Vector3(x, 0.11 - HALF, 0)
			crawlers.append(Mover.new(self, build, at, _settings(), 0.5, 0.2))
			crawlers[-1].title += " from x = %.1f" % x
			crawlers[-1].go(Vector3(HALF - 0.5, 0, 1))
	await arrive(crawlers, 6)


func test_without_align_to_surface_it_stays_upright():
	World.room(self, 2 * HALF, Vector3.ZERO)
	await map_for(self, _settings(), Vector3(8, 8, 8))
	var crawlers = _release(self, self)
	for crawler in crawlers:
		crawler.follower.align_to_surface = false
		crawler.go(Vector3.UP * (HALF - RADIUS))
	await arrive(crawlers, 8)
	await play(crawlers, 1)
	for crawler in crawlers:
		check_near(crawler.body.global_basis.y, Vector3.UP, 0.1, crawler.describe())
		check_near(crawler.track[-1].y, HALF - RADIUS, 0.3, crawler.describe())


## Goes to the middle of a wall and of the ceiling, and rests on each as it did on the floor.
func _tour(crawlers):
	for up in [Vector3.UP, Vector3.LEFT, Vector3.DOWN]:
		for crawler in crawlers:
			crawler.track.clear()
			crawler.go(-up * (HALF - RADIUS))
		await arrive(crawlers, 6)
		await play(crawlers, 0.7)
		for crawler in crawlers:
			var title = "%s, with %s for up," % [crawler.describe(), up]
			var own_up = crawler.body.global_basis.y * crawler.frame.global_basis
			check_near(rad_to_deg(own_up.angle_to(up)), 0, 6, title + " leans")
			# The end of its way, which is far from any corner.
			var near = crawler.track.filter(func(at): return at.distance_to(-up * HALF) < 1.8)
			var gaps = near.slice(10).map(func(at): return HALF + at.dot(up) - RADIUS)
			var span = "%s is %.3f to %.3f m off" % [title, gaps.min(), gaps.max()]
			check(gaps.min() > 0 and gaps.max() < 0.35 and gaps.max() - gaps.min() < 0.1, span)


func _release(parent, room):
	var at = parent.to_local(room.to_global(Vector3(-2, RADIUS + 0.1 - HALF, 0.5)))
	var crawlers = CRAWLERS.map(func(build): return _crawler(parent, build, at))
	for crawler in crawlers:
		crawler.frame = room
		crawler.title += " (child)" if parent == room else ""
	return crawlers


func _crawler(parent, build, at):
	var crawler = Mover.new(parent, build, at, _settings(), RADIUS)
	crawler.follower.speed = 3
	return crawler


func _settings():
	return World.settings({grid_type = NavPathSettings.GRID_SURFACE, agent_radius = RADIUS})
