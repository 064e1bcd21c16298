extends "res://support/movement_case.gd"
## Followers on a ship that is under way, measured in the ship's own space.

const NO_PHYSICS_THREAD := "it reads the bodies' places in every tick"
const BUILDS := [
	"plain",
	"character",
	"rigid capsule",
	"rigid capsule locked",
	"rigid cylinder",
	"rigid cylinder locked",
]
const AFT := Vector3(-4, 0, 0.3)
const FORE := Vector3(4, 0, 0.3)
const CABIN := Vector3(2, 2.5, 2)


## A ship whose parts are static bodies. It speeds up along +x.
class StaticShip:
	extends Node3D

	signal moved

	var speed := 0.0
	var seconds := 0.0

	func _physics_process(delta):
		seconds += delta * signf(speed)
		position.x = speed * (seconds - 1 + exp(-seconds))
		moved.emit()


func test_walkers_cross_a_deck_that_sails_and_stand_still():
	await _cross("sails")


func test_walkers_cross_a_deck_that_turns_and_stand_still():
	await _cross("turns")


func test_walkers_cross_a_deck_that_heaves_and_stand_still():
	await _cross("heaves")


func test_walkers_cross_a_deck_that_rolls_and_stand_still():
	await _cross("rolls")


func test_walkers_cross_a_deck_that_tosses_and_stand_still():
	await _cross("tosses")


func test_a_flat_sole_takes_steps_on_a_deck_that_leans_either_way():
	var ship = Carrier.new(self, Vector3(12, 0.5, 7), Vector3.ZERO)
	for index in 3:
		ship.add_box(Vector3(6 - index, 0.2, 7), Vector3(3 + index / 2.0, 0.1 + 0.2 * index, 0))
	await map_for(ship, World.walker(), Vector3(14, 8, 9), {include_dynamic_bodies = true})
	var walkers = ["character cylinder", "character box", "rigid cylinder"].map(
		func(build): return _board(ship, build, AFT, World.walker(), false)
	)
	for degrees in [9, 12, -12]:
		var first = ship.rotation.z
		ship.seconds = 0
		ship.course = func(time):
			var angle = lerpf(first, deg_to_rad(degrees), smoothstep(0, 1, time))
			return Transform3D(Basis(Vector3.BACK, angle))
		await play(walkers, 1.2)
		for end in [FORE + Vector3.UP * 0.6, AFT]:
			walkers.map(func(walker): walker.go(end))
			await arrive(walkers, 3)


func test_walkers_take_a_ramp_on_a_fast_ship_of_static_bodies_without_hitting_it():
	var ship = StaticShip.new()
	add_child(ship)
	World.slab(ship, Vector3(14, 0.5, 7), Vector3.ZERO)
	World.ramp(ship, Vector3(-1, 0, 0), 4, 30)
	World.slab(ship, Vector3(4, 2, 7), Vector3(1 + 4 * cos(PI / 6), 2, 0))
	await map_for(ship, World.walker(), Vector3(16, 10, 9))
	ship.speed = 12
	var walkers = BUILDS.map(func(build): return _board(ship, build, AFT, World.walker(), false))
	await play(walkers, 2.5)
	walkers.map(func(walker): walker.go(Vector3(5, 2, 0.3)))
	await arrive(walkers, 5)
	for walker in walkers:
		var on_ramp = walker.track.filter(func(at): return at.x > -1.5 and at.x < 2)
		var speed = func(tick): return (on_ramp[tick].x - on_ramp[tick - 1].x) / TICK
		check_near(range(1, on_ramp.size()).map(speed).min(), 5, 1, walker.title + " is slowed")


func test_characters_climb_stairs_on_a_fast_ship_of_static_bodies_and_stay_at_their_target():
	var ship = StaticShip.new()
	add_child(ship)
	World.slab(ship, Vector3(14, 0.5, 7), Vector3.ZERO)
	World.stairs(ship, Vector3(-1, 0, 0), 10, 0.2)
	World.slab(ship, Vector3(4, 2, 7), Vector3(4, 2, 0))
	var target = Node3D.new()
	target.position = Vector3(5, 2, 0)
	ship.add_child(target)
	await map_for(ship, World.walker(), Vector3(16, 10, 9))
	ship.speed = 30
	var walkers = []
	for index in 4:
		var build = "character" if index < 2 else "character cylinder"
		walkers.append(_board(ship, build, AFT, World.walker(), index % 2 == 0))
	await play(walkers, 2)
	for walker in walkers:
		walker.navigator.target_node = target
	await arrive(walkers, 6)
	# Here the ship has moved in each tick, and its sailors have yet to be taken along.
	for _tick in 30:
		await ship.moved
		check(walkers.all(has_arrived), "they have arrived, as a script sees it")


func test_two_walkers_pass_each_other_on_a_fast_deck():
	var ship = await _ship(Vector3.ZERO, World.walker(), false)
	var walkers = []
	for index in 6:
		var from = AFT if index % 2 else FORE
		var walker = _board(ship, BODIES[index / 2], from, World.walker(), false)
		walker.navigator.avoidance_enabled = true
		walker.navigator.avoidance_layers = 1 << index / 2
		walker.navigator.avoidance_mask = 1 << index / 2
		walkers.append(walker)
	ship.course = func(time):
		return Transform3D(Basis(), Vector3.RIGHT * 30 * (time - 1 + exp(-time)))
	await play(walkers, 2)
	for index in 6:
		walkers[index].go(FORE if index % 2 else AFT)
	await arrive(walkers, 6)
	for index in [0, 2, 4]:
		var one = walkers[index]
		var other = walkers[index + 1]
		var gap = func(tick): return one.track[tick].distance_to(other.track[tick])
		var least = range(one.track.size()).map(gap).min()
		check(least > 0.76 and least < 1.6, "%s passes at %.2f m" % [one.title, least])


func test_a_drone_hovers_in_a_moving_ship_and_flies_round_the_cabin():
	var drones = []
	for ship in await _fleet("tosses", World.settings({agent_radius = 0.4})):
		for index in 6:
			var build = BODIES[index / 2].get_slice(" ", 0) + " sphere"
			drones.append(_board(ship, build, AFT + Vector3.UP, World.settings(), index % 2 == 0))
	await play(drones, 2.5)
	for drone in drones:
		var drift = most(drone.track, (AFT + Vector3.UP).distance_to)
		check_near(drift, 0, 0.15, drone.describe() + " drifts")
		drone.go(FORE + Vector3.UP)
	await arrive(drones, 6)
	for drone in drones:
		check(most(drone.track, _depth_in_cabin) < 0.03, drone.describe() + " hit the cabin")


func _cross(motion):
	var walkers = []
	for ship in await _fleet(motion, World.walker()):
		for index in 2 * BUILDS.size():
			walkers.append(_board(ship, BUILDS[index / 2], AFT, World.walker(), index % 2 == 0))
	await play(walkers, 0.5)
	for walker in walkers:
		check_near(walker.track[-1], AFT, 0.15, walker.title + " waits")
		walker.go(FORE)
	await play(walkers, 0.7)
	for walker in walkers:
		var measured = (walker.track[-1] - walker.track[-2]) / TICK
		var given = walker.follower.get_velocity() * walker.frame.global_basis
		check(measured.length() > 2, walker.describe() + " is under way")
		check_near(given.slide(Vector3.UP), measured.slide(Vector3.UP), 0.5, walker.title)
	await arrive(walkers, 5)
	await play(walkers, 0.5)
	var rest = walkers[0].track.size()
	await play(walkers, 1.5)
	for walker in walkers:
		var title = walker.describe()
		var from_rest = func(at): return (at - walker.track[rest]).slide(Vector3.UP).length()
		var drift = most(walker.track.slice(rest), from_rest)
		check_near(drift, 0, 0.08, title + " drifts")
		check_near(walker.track[-1], FORE, 0.55, title)
		check_near(walker.follower.get_velocity(), Vector3.ZERO, 0.1, title + " has a velocity")
		# A cylinder that can't lean with the deck stands on its rim.
		var is_on_rim = "cylinder locked" in title and motion in ["rolls", "tosses"]
		var rim = 0.4 * sin(deg_to_rad(10)) if is_on_rim else 0.0
		var height = most(walker.track, func(at): return absf(at.y))
		check_near(height, rim, 0.1, title + " is off the deck")
		check(most(walker.track, _depth_in_cabin) < 0.03, title + " hit the cabin")
		if not "locked" in walker.title:
			check_near(
				walker.body.global_basis.y, walker.frame.global_basis.y, 0.05, title + " leans"
			)


## A ship with `sync_to_physics` and a ship without. They set out together.
func _fleet(motion, settings):
	var ships = []
	for is_in_sync in [true, false]:
		ships.append(await _ship(Vector3.UP * 20 * ships.size(), settings, true))
		ships[-1].sync_to_physics = is_in_sync
		ships[-1].name = "in sync" if is_in_sync else "out of sync"
	for ship in ships:
		ship.course = ship_courses()[motion]
	return ships


func _ship(at, settings, has_cabin):
	var ship = Carrier.new(self, Vector3(12, 0.5, 7), at)
	if has_cabin:
		ship.add_box(CABIN, Vector3.UP * CABIN.y / 2)
	await map_for(ship, settings, Vector3(14, 8, 9), {include_dynamic_bodies = true})
	return ship


func _board(ship, build, at, settings, is_child):
	var parent = ship if is_child else self
	var mover = Mover.new(parent, build, parent.to_local(ship.to_global(at)), settings)
	mover.frame = ship
	mover.title += " (%s, %s)" % [ship.name, "child" if is_child else "no child"]
	return mover


## How far a body with a radius of 0.4 reaches into the cabin's side.
func _depth_in_cabin(at) -> float:
	var outside = (at.abs() - CABIN * Vector3(0.5, 1, 0.5)).max(Vector3.ZERO)
	return 0.4 - outside.length()
