extends "res://test_case.gd"
## NavPathSolver answers every request that it accepts, once.

const World := preload("res://support/world.gd")
const WEST := Vector3(-5, 2, -3)
const EAST := Vector3(5, 1, -3)


func test_the_answer_comes_later_and_is_the_immediate_one_for_the_settings_at_the_time():
	World.walled_yard(self)
	var mapper = await World.baked(self)
	var solver = NavPathSolver.new()
	var settings = World.settings({agent_radius = 0.8, id = "first"})
	var answers = World.record(solver.path_ready)
	check_eq(solver.solve(mapper, WEST, EAST, settings), OK)
	check_eq([solver.is_running(), answers.size()], [true, 0])
	check_eq(solver.solve(mapper, EAST, WEST), ERR_BUSY)
	var expected = mapper.find_path(WEST, EAST, settings)
	settings.agent_radius = 0.1
	settings.id = "second"
	var result = await solver.path_ready
	check_eq([result.path, result.id, solver.is_running()], [expected.path, "first", false])
	check(result.frames >= 1 and result.elapsed_usec >= result.cpu_usec and result.cpu_usec > 0)
	await frames(5)
	check_eq(answers.size(), 1)


func test_a_running_solver_keeps_itself_alive_and_no_longer():
	var mapper = await World.baked(self)
	var solver = NavPathSolver.new()
	var answers = World.record(solver.path_ready)
	solver.solve(mapper, WEST, EAST)
	var watch = weakref(solver)
	solver = null
	while answers.is_empty():
		await frames(1)
	await frames(1)
	check_eq([answers[0].code, watch.get_ref()], [NavPathResult.FOUND, null])


func test_cancelling_answers_once_and_frees_the_solver_for_another_request():
	var mapper = await World.baked(self)
	var solver = NavPathSolver.new()
	var answers = World.record(solver.path_ready)
	solver.solve(mapper, WEST, EAST)
	solver.cancel()
	solver.cancel()
	check_eq([solver.is_running(), answers.size()], [false, 0])
	check_eq(solver.solve(mapper, EAST, WEST), OK)
	while solver.is_running():
		await frames(1)
	await frames(3)
	var codes = answers.map(func(result): return result.code)
	check_eq(codes, [NavPathResult.CANCELLED, NavPathResult.FOUND])


func test_a_handler_may_ask_again():
	var mapper = await World.baked(self)
	var solver = NavPathSolver.new()
	for _i in 3:
		check_eq(solver.solve(mapper, WEST, EAST), OK)
		check_eq((await solver.path_ready).code, NavPathResult.FOUND)


func test_a_request_waits_for_the_first_bake_even_while_the_tree_is_paused():
	World.walled_yard(self)
	var mapper = NavigationMapper3D.new()
	add_child(mapper)
	get_tree().paused = true
	var solver = NavPathSolver.new()
	solver.solve(mapper, WEST, EAST)
	var result = await solver.path_ready
	get_tree().paused = false
	check(result.code == NavPathResult.FOUND and result.path.size() > 2)


func test_no_map_is_the_answer_when_the_mapper_goes_or_its_bake_does_not_come():
	for fate in ["free", "remove", "cancel", "idle"]:
		var mapper = World.mapper(self)
		if fate != "idle":
			mapper.bake()
		var solver = NavPathSolver.new()
		solver.solve(mapper, WEST, EAST)
		match fate:
			"free":
				mapper.free()
			"remove":
				remove_child(mapper)
			"cancel":
				mapper.cancel_bake()
		check_eq((await solver.path_ready).code, NavPathResult.NO_MAP, fate)
		if fate == "remove":
			mapper.free()


func test_something_that_is_no_mapper_is_refused():
	var solver = NavPathSolver.new()
	for wrong in [null, self]:
		expect_error("needs a NavigationMapper3D")
		check_eq(solver.solve(wrong, WEST, EAST), ERR_INVALID_PARAMETER)
	check(not solver.is_running())
