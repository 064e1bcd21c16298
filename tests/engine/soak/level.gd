extends Node3D
## One scene of the storm: fixed walls, and the agents and things that come and go among them.

const World := preload("res://support/world.gd")
const Rooms := preload("res://support/rooms.gd")
const SIZE := Vector3(48, 10, 48)
const STEP_HEIGHT := 0.4
const WALKER := "walker"

var random: RandomNumberGenerator
## The scene of an annex.
var room: PackedScene
var mapper
var walls: Array[AABB] = []
## Two parents to move agents between.
var homes := [Node3D.new(), Node3D.new()]
var navigators := []
var things := []
## For patrols.
var markers := []
## For the times when the mapper streams.
var anchor := NavBakeAnchor3D.new()
## Rooms beside the level, each with its own map.
var annexes := []
var crates := []


func build():
	homes.map(add_child)
	walls.append(AABB(Vector3(-30, -1, -30), Vector3(60, 1, 60)))
	for index in 16:
		var size = Vector3(0.3, random.randf_range(2, 9), 0.3)
		size[index % 2 * 2] = random.randf_range(3, 12)
		walls.append(AABB(Vector3(index % 4 * 11 - 21, 0, index / 4 * 11 - 21), size))
	for wall in walls:
		World.box(self, wall.size, wall.get_center())
	for _index in 6:
		markers.append(Marker3D.new())
		markers[-1].position = point()
	markers.map(add_child)
	anchor.radius = 30
	add_child(anchor)
	mapper = NavigationMapper3D.new()
	mapper.position.y = 4
	mapper.data.size = SIZE
	mapper.data.voxel_size = 0.5
	mapper.data.drop_height = 3
	mapper.data.jump_height = any([0.0, 1.5])
	mapper.data.jump_distance = any([0.0, 2.5])
	add_child(mapper)


func point():
	var across = func(): return random.randf_range(-22, 22)
	return Vector3(across.call(), random.randf_range(0.7, 7), across.call())


func any(list):
	return list[random.randi() % list.size()]


## Mostly plain nodes, as bodies would spend the time in physics.
func add_agent():
	var body = CharacterBody3D.new() if random.randf() < 0.04 else Node3D.new()
	if body is CharacterBody3D:
		World.add_shape(body, World.sphere(0.4))
	body.position = point()
	var navigator = Navigator3D.new()
	navigator.radius = any([0.3, 0.6])
	navigator.settings = any_settings()
	navigator.avoidance_enabled = random.randf() < 0.3
	if random.randf() < 0.05:
		navigator.place_query = any_place_query()
	if random.randf() < 0.1:
		navigator.patrol_points = range(3).map(func(_index): return any(markers).get_path())
		navigator.patrol_mode = random.randi() % 3
	body.add_child(navigator)
	body.add_child(_follower_for(navigator.settings))
	any(homes).add_child(body)
	if navigator.patrol_points.is_empty():
		navigator.target_position = point()
	navigators.append(navigator)
	return navigator


func any_settings():
	var settings = World.walker({id = WALKER}) if random.randf() < 0.2 else NavPathSettings.new()
	settings.include_smoothed_path = random.randf() < 0.2
	settings.los_optimization = random.randf() < 0.9
	if settings.id == WALKER:
		settings.max_jump_height = any([-1.0, -1.0, 0.0, 1.0])
		settings.max_jump_distance = any([-1.0, -1.0, 0.0, 2.0])
		settings.max_drop_height = any([-1.0, -1.0, 0.0, 2.0])
	elif random.randf() < 0.05:
		settings.grid_type = NavPathSettings.GRID_SURFACE
	elif random.randf() < 0.1:
		settings.min_turn_radius = any([0.0, 1.0, 3.0])
		settings.max_climb_angle = any([90.0, 30.0])
		settings.preferred_height = any([0.0, 3.0])
	return settings


func _follower_for(settings):
	var follower = NavFollower3D.new()
	follower.align_to_surface = random.randf() < 0.8
	if settings.min_turn_radius > 0:
		follower.min_speed = any([0.0, 3.0])
	return follower


func any_place_query():
	var query = NavPlaceQuery.new()
	query.visibility = random.randi() % 3
	query.prefer = random.randi() % 4
	query.max_distance = 10
	return query


func add_annex():
	var cell = Vector2i(any([-3, 3]), random.randi_range(-2, 2))
	annexes.append(Rooms.place(self, room, cell, random.randi() % 4))
	annexes[-1].rotation.y += any([0.0, 0.0, 0.4])


func add_crate():
	crates.append(World.box(self, Vector3.ONE, point()))


func add_thing():
	var thing = any([NavLink3D, NavArea3D, NavObstacle3D, NavObstacle3D]).new()
	thing.position = point()
	if thing is NavLink3D:
		thing.end_position = point() - thing.position
		thing.traversal = random.randi() % 5
	elif thing is NavArea3D:
		thing.area_name = any(["mud", "road", "fire"])
		thing.size = Vector3.ONE * random.randf_range(1, 8)
		thing.rotation.y = random.randf()
		thing.travel_cost = any([0.5, 3.0, INF])
		thing.enter_cost = any([0.0, 5.0])
		thing.priority = random.randi() % 2
	else:
		thing.size = Vector3.ONE * random.randf_range(0.5, 3)
		thing.blocking_value = any([1.0, 1.0, 0.5])
	add_child(thing)
	things.append(thing)


## The wall that a leg of a path, other than a link, runs through, or null.
func wall_across(result):
	var links = result.links.map(func(link): return link.index)
	var path = result.path
	for leg in range(path.size() - 1).filter(func(leg): return not leg in links):
		for wall in walls:
			# A walker's feet lie on a wall, and from an obstacle beside it, its top can be a step.
			var core = wall.grow(-0.1)
			core.size.y -= STEP_HEIGHT if result.id == WALKER else 0.0
			if core.intersects_segment(path[leg], path[leg + 1]):
				return wall
	return null
