extends "res://test_case.gd"
## A short run of the storm of `cargo xtask soak`.


func test_a_short_storm_breaks_nothing():
	if not ClassDB.class_exists("Logger"):
		skip("this Godot has no Logger")
		return
	var storm = load("res://soak/storm.gd").new()
	storm.random.seed = 1
	storm.agent_count = 100
	storm.complained.connect(
		func(text, is_warning): (expect_warning if is_warning else expect_error).call(text)
	)
	add_child(storm)
	for _scene in 2:
		await storm.blow(300)
	check_eq(storm.problems, [])
	check(storm.asked > 0 and storm.paths > 0)
