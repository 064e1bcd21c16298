extends "res://support/bake_case.gd"
## An accepted bake ends in one `bake_finished`, never inside a call, whatever happens meanwhile.

const World := preload("res://support/world.gd")


func test_success_is_announced_once_and_after_the_call() -> void:
	add_cube(Vector3.ZERO)
	for on_thread: bool in [true, false]:
		var mapper := add_mapper()
		var errors := watch(mapper)
		check_eq(mapper.bake(on_thread), OK)
		check_eq(errors, [])
		if not on_thread and not OS.has_feature("physics_thread"):
			check(mapper.is_baked(), "the map is there at once")
		await _settle(errors)
		check_eq(errors, [OK])
		check(mapper.is_baked() and not mapper.is_baking())


func test_failure_is_announced_once_and_keeps_the_old_map() -> void:
	var cube := add_cube(Vector3.ZERO)
	var mapper := add_mapper()
	await bake(mapper)
	cube.free()
	mapper.auto_fit = true
	for on_thread: bool in [true, false]:
		var errors := watch(mapper)
		expect_error("no collider")
		check_eq(mapper.bake(on_thread), OK)
		check_eq(errors, [])
		await _settle(errors)
		check_eq(errors, [ERR_INVALID_PARAMETER])
		check_eq(blocked_count(mapper), CUBE)


func test_a_second_bake_is_refused_while_the_first_runs() -> void:
	var mapper := add_mapper()
	var errors := watch(mapper)
	mapper.bake()
	check(mapper.is_baking())
	check_eq(mapper.bake(), ERR_BUSY)
	await _settle(errors)
	check_eq(errors, [OK])


func test_a_long_bake_reports_progress_and_can_be_cancelled() -> void:
	add_cube(Vector3.ZERO)
	var mapper := add_mapper()
	await bake(mapper)
	var errors := await _begin_long_bake(mapper)
	check_eq(blocked_count(mapper), CUBE, "the old map serves meanwhile")
	mapper.cancel_bake()
	mapper.cancel_bake()
	check_eq(errors, [])
	check(not mapper.is_baking())
	await _settle(errors)
	check_eq(errors, [ERR_SKIP])
	check_eq(blocked_count(mapper), CUBE)


func test_a_bake_may_follow_a_cancel_at_once() -> void:
	var mapper := add_mapper()
	var errors := watch(mapper)
	mapper.bake()
	mapper.cancel_bake()
	check_eq(mapper.bake(), OK)
	await _settle(errors, 2)
	check_eq(errors, [ERR_SKIP, OK])


func test_progress_never_falls_and_ends_at_one() -> void:
	var ball := SphereShape3D.new()
	ball.radius = 60.0
	add_body(ball, Transform3D.IDENTITY)
	var mapper := add_mapper(Vector3.ONE * 128.0)
	var ratios: Array[float] = []
	mapper.bake_progress.connect(func(ratio: float) -> void: ratios.append(ratio))
	await bake(mapper)
	var sorted := ratios.duplicate()
	sorted.sort()
	check_eq(ratios, sorted)
	check(ratios.front() >= 0.0 and ratios.back() == 1.0, str(ratios))


func test_freeing_the_mapper_cancels_its_bake() -> void:
	var mapper := add_mapper()
	var errors := watch(mapper)
	mapper.bake()
	mapper.free()
	await _settle(errors)
	check_eq(errors, [ERR_SKIP])
	mapper = add_mapper()
	errors = await _begin_long_bake(mapper)
	mapper.queue_free()
	await _settle(errors)
	check_eq(errors, [ERR_SKIP])


func test_a_mapper_that_leaves_the_tree_still_answers() -> void:
	var mapper := add_mapper()
	var errors := watch(mapper)
	mapper.bake()
	remove_child(mapper)
	await _settle(errors)
	check_eq(errors, [ERR_SKIP])
	mapper.free()


func test_a_mapper_that_is_removed_and_freed_in_any_later_frame_answers_once() -> void:
	for count in 4:
		var mapper := add_mapper()
		var errors := watch(mapper)
		mapper.bake()
		remove_child(mapper)
		await frames(count)
		mapper.free()
		await frames(2)
		check_eq(errors, [ERR_SKIP], "freed after %d frames" % count)


func test_colliders_may_be_freed_during_a_bake() -> void:
	var level := Node3D.new()
	add_child(level)
	for _i in 1500:
		add_cube(Vector3.ZERO, null, level)
	var mapper := add_mapper()
	var errors := watch(mapper)
	mapper.bake()
	await mapper.bake_progress
	level.queue_free()
	await _settle(errors)
	check_eq(errors, [OK])


func test_a_bake_goes_on_while_the_tree_is_paused() -> void:
	add_cube(Vector3.ZERO)
	var shape := box()
	add_server_body(shape, Transform3D(Basis.IDENTITY, Vector3(2, 0, 0)))
	var mapper := add_mapper()
	get_tree().paused = true
	await bake(mapper)
	check_eq(blocked_count(mapper), 2 * CUBE)


func test_a_handler_may_bake_again() -> void:
	var mapper := add_mapper()
	var errors := watch(mapper)
	var again := func(_error: int) -> void:
		check_eq(mapper.bake(false), OK)
		check_eq(errors, [OK])
	mapper.bake_finished.connect(again, CONNECT_ONE_SHOT)
	mapper.bake()
	await _settle(errors, 2)
	check_eq(errors, [OK, OK])


func test_auto_bake_follows_its_mode() -> void:
	var earlier := add_mapper()
	add_cube(Vector3.ZERO)
	await bake(earlier)
	var bytes := earlier.data.baked_bytes
	var cases := [
		[NavigationMapper3D.BAKE_IF_MISSING, false, [OK]],
		[NavigationMapper3D.BAKE_IF_MISSING, true, []],
		[NavigationMapper3D.BAKE_NEVER, false, []],
		[NavigationMapper3D.BAKE_ALWAYS, true, [OK]],
	]
	for case: Array in cases:
		var mapper := NavigationMapper3D.new()
		mapper.auto_bake = case[0]
		if case[1]:
			mapper.data = earlier.data
		if case[0] == NavigationMapper3D.BAKE_ALWAYS:
			mapper.position.y = 1.0
		var errors := watch(mapper)
		add_child(mapper)
		await _settle(errors, case[2].size())
		check_eq(errors, case[2], str(case))
		check_eq(blocked_count(mapper), CUBE if case[1] or case[2] else 0, str(case))
	check(earlier.data.baked_bytes == bytes, "shared data is copied, not baked over")


## Returns once the workers have begun on far more than they can finish in a frame.
func _begin_long_bake(mapper: NavigationMapper3D) -> Array[int]:
	var ball := SphereShape3D.new()
	ball.radius = 240.0
	for _i in 40:
		add_body(ball, Transform3D.IDENTITY)
	mapper.data.size = Vector3.ONE * 500.0
	var errors := watch(mapper)
	mapper.bake()
	while await mapper.bake_progress == 0.0:
		pass
	await frames(1)
	return errors


## Waits for `count` signals, and then long enough for one too many.
func _settle(errors: Array[int], count := 1) -> void:
	while errors.size() < count:
		await frames(1)
	await physics_frames(4)


func test_a_bake_shows_progress_while_it_reads_a_large_tree_in_slow_frames():
	World.walled_yard(self)
	for index in 30000:
		add_child(Node.new())
	var mapper = World.mapper(self)
	var ratios = World.record(mapper.bake_progress)
	check_eq(mapper.bake(), OK)
	while mapper.is_baking():
		OS.delay_msec(100)
		await frames(1)
	check(ratios.size() >= 3, "it takes several frames: %s" % [ratios])
	for index in range(1, ratios.size()):
		check(ratios[index] > ratios[index - 1], "each report is further on: %s" % [ratios])
	check(ratios[1] < 0.3, "reading counts: %s" % [ratios])
