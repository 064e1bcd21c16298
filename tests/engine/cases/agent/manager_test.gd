extends "res://test_case.gd"
## NavigatorManager's controls and figures, and the terms of a request.

const World := preload("res://support/world.gd")
const WEST := Vector3(-5, 2, -3)
const EAST := Vector3(5, 2, -3)
const DEFAULTS := {
	halt_solvers = false,
	dynamic_load_balancing = true,
	max_compute_load = 30.0,
	max_frame_time_usec = 0,
	use_threads = false,
}

var _manager := NavigatorManager.get_singleton()
var _mapper


func _exit_tree():
	for property in DEFAULTS:
		_manager.set(property, DEFAULTS[property])


func test_a_node_sets_and_shows_the_state_of_the_singleton():
	var node = NavigatorManager.new()
	add_child(node)
	for property in DEFAULTS:
		check_eq(node.get(property), DEFAULTS[property])
	node.max_compute_load = 12
	_manager.use_threads = true
	check_eq([_manager.max_compute_load, node.use_threads], [12.0, true])
	var scene = PackedScene.new()
	scene.pack(node)
	_manager.max_compute_load = 50
	var next_level = scene.instantiate()
	check_eq([_manager.max_compute_load, next_level.max_compute_load], [50.0, 12.0])
	add_child(next_level)
	check_eq(_manager.max_compute_load, 12.0)
	for bad in [["max_compute_load", 101], ["max_frame_time_usec", -1]]:
		expect_error(bad[0] + " can't be")
		node.set(bad[0], bad[1])
	check_eq([node.max_compute_load, node.max_frame_time_usec], [12.0, 0])


func test_halted_requests_wait_and_immediate_ones_do_not():
	await _bake()
	var before = _manager.get_solver_count()
	var idle = NavPathSolver.new()
	var solver = _solve({})
	_manager.halt_solvers = true
	await frames(20)
	check(solver.is_running() and _mapper.find_path(WEST, EAST).path_found)
	check_eq([_manager.get_solver_count() - before, _manager.get_active_count()], [2, 1])
	check(solver in _manager.get_solvers() and idle in _manager.get_solvers())
	check_eq(Performance.get_custom_monitor("VoxNav/Active searches"), 1)
	check_eq(_manager.get_solver_time_usec(), 0)
	_manager.halt_solvers = false
	check((await solver.path_ready).frames >= 20)
	idle = null
	check_eq([_manager.get_solver_count() - before, _manager.get_active_count()], [1, 0])


func test_a_batch_is_the_most_steps_in_a_frame_and_changes_no_path():
	await _bake()
	_manager.dynamic_load_balancing = false
	var expected = _mapper.find_path(WEST, EAST)
	for threads in [false, true]:
		_manager.use_threads = threads
		for batch in [1, 7, 0]:
			var result = await _solve({batch_size = batch}).path_ready
			check_eq([result.path, result.iterations], [expected.path, expected.iterations])
			var least = 1 if batch == 0 else result.iterations / batch + 1
			check(result.frames == least or threads and result.frames > least, str(result.frames))


func test_a_higher_priority_is_answered_first():
	await _bake()
	var order = []
	for priority in [0, -3, 8]:
		_solve({priority = priority}).path_ready.connect(func(_result): order.append(priority))
	while order.size() < 3:
		await frames(1)
	check_eq(order, [8, 0, -3])


func test_a_limit_spreads_a_search_over_frames_and_a_short_one_overtakes_it():
	await _bake()
	var exact = {grid_type = NavPathSettings.GRID_NORMAL, heuristic_weight = 0.0}
	_manager.dynamic_load_balancing = false
	check_eq((await _solve(exact).path_ready).frames, 1)
	_manager.max_frame_time_usec = 1
	var long = _solve(exact)
	await frames(100)
	await _solve({}).path_ready
	check(long.is_running())
	check(_manager.get_solver_time_usec() > 0 and _manager.get_average_compute_load() > 0)
	check(_manager.get_solver_time_usec() <= _manager.get_frame_time_usec())
	check(_manager.get_compute_load() > 0 and _manager.get_compute_load() <= 100)
	long.cancel()


func test_threaded_searches_can_be_cancelled_and_outlive_their_mapper():
	await _bake()
	_manager.use_threads = true
	var answers = []
	var solvers = []
	for _i in 12:
		solvers.append(_solve({grid_type = NavPathSettings.GRID_NORMAL, heuristic_weight = 0.0}))
		solvers[-1].path_ready.connect(func(result): answers.append(result.code))
	await frames(1)
	for solver in solvers.slice(6):
		solver.cancel()
	_mapper.free()
	while _manager.get_active_count() > 0:
		await frames(1)
	await frames(2)
	check_eq([answers.count(NavPathResult.CANCELLED), answers.count(NavPathResult.NO_MAP)], [6, 6])


func test_an_edit_across_a_navigators_path_sends_it_round():
	_mapper = await World.baked(self)
	var navigator = World.agent(self, WEST)
	navigator.settings.include_start = false
	navigator.target_position = EAST
	check_eq((await navigator.path_ready).path.size(), 1)
	check_eq(navigator.get_next_path_position(), EAST)
	_mapper.set_blocking_in_box(AABB(Vector3(0, 0, -5), Vector3(1, 4, 4)), 1.0)
	check((await navigator.path_ready).path.size() > 1)


func test_when_time_is_short_navigators_take_turns_and_all_are_answered():
	await _bake()
	_manager.max_frame_time_usec = 1
	var navigators = []
	for _i in 100:
		navigators.append(World.agent(self, WEST))
		navigators[-1].target_position = WEST + Vector3.UP * 2
	await frames(2)
	check(_manager.get_active_count() <= 3 * 16, "16 begin in each frame")
	for offset in [2, 4]:
		for navigator in navigators:
			navigator.target_position = WEST + Vector3.BACK * offset
		await frames(400)
		for navigator in navigators:
			check_eq(navigator.get_final_position(), navigator.target_position)


func _bake():
	World.walled_yard(self)
	_mapper = await World.baked(self)
	_mapper.find_path(WEST, EAST)


func _solve(values):
	var solver = NavPathSolver.new()
	solver.solve(_mapper, WEST, EAST, World.settings(values))
	return solver
