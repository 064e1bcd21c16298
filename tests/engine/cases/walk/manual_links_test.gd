extends "res://test_case.gd"
## NavLink3D, for walkers and flyers.

const World := preload("res://support/world.gd")
const Walker := preload("res://support/walker.gd")
const Flyer := preload("res://support/flyer.gd")
const WEST := Vector3(-8, 0, 0)
const EAST := Vector3(8, 0, 0)

var _mapper: NavigationMapper3D


# Frames that wait for nothing are so short that their share would starve the searches.
func _enter_tree():
	NavigatorManager.get_singleton().dynamic_load_balancing = false


func _exit_tree():
	NavigatorManager.get_singleton().dynamic_load_balancing = true


func test_it_serves_every_agent_and_grid_and_is_switched_at_once():
	await _two_yards()
	var link = _link(Vector3(-4, 0, 3), Vector3(4, 0, 3))
	var kinds = [World.walker(), World.walker({grid_type = NavPathSettings.GRID_NORMAL})]
	for grid in 4:
		kinds.append(World.settings({grid_type = grid}))
	for settings in kinds:
		link.enabled = true
		var result = _mapper.find_path(WEST, EAST, settings)
		check_eq(
			[result.code, result.links.size()], [NavPathResult.FOUND, 1], str(settings.grid_type)
		)
		check_eq([result.links[0].owner, result.links[0].type], [link, NavLink3D.LINK_MANUAL])
		link.enabled = false
		check(not _mapper.is_reachable(WEST, EAST, settings))


func test_direction_layers_and_costs():
	await _two_yards()
	var link = _link(Vector3(-2, 0, 0), Vector3(2, 0, 0))
	link.bidirectional = false
	link.enter_cost = 3
	link.travel_cost = 2
	link.navigation_layers = 3
	var result = _mapper.find_path(WEST, EAST, World.walker({include_start = false}))
	check_near(result.cost, 3 + 2 * 4 + 6, 0.01)
	check_eq(result.links[0].index, 0)
	check(not _mapper.is_reachable(EAST, WEST, World.walker()))
	check(_mapper.is_reachable(WEST, EAST, World.walker({navigation_layers = 2})))
	check(not _mapper.is_reachable(WEST, EAST, World.walker({navigation_layers = 4})))
	var other = _link(Vector3(-2, 0, 5), Vector3(2, 0, 5))
	check_eq(_mapper.find_path(WEST, EAST, World.walker()).links[0].owner, other)
	check_eq(_mapper.get_links().map(func(each): return each.bidirectional), [false, true])


func test_the_closest_point_may_lie_beyond_a_link():
	await _two_yards()
	World.room(self, 3, EAST + Vector3.UP * 1.5)
	_mapper.bake(false)
	await _mapper.bake_finished
	_link(Vector3(-2, 0, 0), Vector3(2, 0, 0))
	var result = _mapper.find_path(WEST, EAST, World.walker())
	check(result.code == NavPathResult.INCOMPLETE and result.path[-1].distance_to(EAST) < 2.5)


func test_a_chain_of_cheap_portals_is_found_though_it_begins_away_from_the_target():
	World.slab(self, Vector3(90, 1, 60), Vector3.ZERO)
	_mapper = await World.baked(self, Vector3(80, 10, 40))
	_link(Vector3(-36, 0, 0), Vector3(-36, 0, 18)).travel_cost = 0
	_link(Vector3(-33, 0, 18), Vector3(34, 0, 0)).travel_cost = 0
	var result = _mapper.find_path(Vector3(-30, 0, 0), Vector3(30, 0, 0), World.walker())
	check_eq(result.links.size(), 2)
	check_near(result.cost, 6 + 3 + 4, 0.01)


func test_it_moves_with_the_level_and_by_itself():
	await _two_yards()
	var link = _link(Vector3(-2, 0, 0), Vector3(2, 0, 0))
	check(_mapper.is_reachable(WEST, EAST, World.walker()))
	position.x = 500
	check(_mapper.is_reachable(position + WEST, position + EAST, World.walker()))
	link.position.x = 6
	await frames(2)
	check(not _mapper.is_reachable(position + WEST, position + EAST, World.walker()))


func test_followers_of_every_kind_go_through_it():
	await _two_yards()
	var link = _link(Vector3(-2, 0, 3), Vector3(2, 0, 3))
	for travel_cost in [1.0, 0.0]:
		link.travel_cost = travel_cost
		var agents = Flyer.KINDS.map(func(kind): return Walker.new(self, WEST, EAST, kind))
		for kind in Flyer.KINDS:
			agents.append(Flyer.new(self, kind, WEST + Vector3.UP, NavFollower3D.SMOOTHED))
			agents[-1].navigator.target_position = EAST + Vector3.UP
		await Walker.arrive(self, agents, 10)
		check_eq(agents[0].links.size(), 1)


func test_a_game_takes_the_agent_across_itself_and_nothing_searches_meanwhile():
	await _two_yards()
	var link = _link(Vector3(-2, 0, 0), Vector3(2, 0, 0))
	var walker = Walker.new(self, WEST, EAST)
	walker.follower.auto_traverse_links = false
	var details = await walker.navigator.link_reached
	check_eq([details.owner, details.link_type], [link, NavLink3D.LINK_MANUAL])
	check_eq(
		[details.link_entry_position, details.link_exit_position],
		[link.start_position, link.end_position]
	)
	var paths = World.record(walker.navigator.path_changed)
	walker.navigator.target_position = EAST + Vector3.BACK * 5
	var place = walker.body.position
	await physics_frames(60)
	check_eq([walker.body.position, paths, walker.navigator.is_in_link()], [place, [], true])
	walker.body.position = Vector3(3, 0, 2)
	walker.navigator.complete_link()
	await Walker.arrive(self, [walker], 5)
	check_eq(walker.links.size(), 1)


func test_navigators_search_again_when_it_is_switched():
	await _two_yards()
	var walker = Walker.new(self, WEST, EAST)
	await walker.navigator.navigation_finished
	var near = _link(Vector3(-9, 0, 0), Vector3(2, 0, 0))
	var far = _link(Vector3(-9, 0, 8), Vector3(2, 0, 8))
	await walker.navigator.path_changed
	check_eq(walker.navigator.get_result().links[0].owner, near)
	near.free()
	await Walker.arrive(self, [walker], 15)
	check_eq(walker.links.map(func(details): return details.owner), [far])


func test_bad_values_are_refused_by_name():
	var link = _link(WEST, EAST)
	for each in [["enter_cost", -1.0], ["travel_cost", NAN], ["end_position", Vector3.INF]]:
		var before = link.get(each[0])
		expect_error("NavLink3D: " + each[0])
		link.set(each[0], each[1])
		check_eq(link.get(each[0]), before)


func _two_yards():
	World.slab(self, Vector3(60, 1, 60), Vector3.ZERO)
	World.box(self, Vector3(0.5, 60, 60))
	_mapper = await World.baked_with(self, {})


func _link(start, end):
	var link = NavLink3D.new()
	link.start_position = start
	link.end_position = end
	add_child(link)
	return link
