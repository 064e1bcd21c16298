extends SceneTree
## Plays a scene on its saved bake. The arguments are its path, an agent, that agent's target,
## and places to which the target then moves. It fails unless the agent reaches the target at each.

const MOST_TICKS := 1800


func _initialize():
	var arguments = OS.get_cmdline_user_args()
	var level = load(arguments[0]).instantiate()
	level.get_node("NavigationMapper3D").auto_bake = NavigationMapper3D.BAKE_NEVER
	NavigatorManager.get_singleton().dynamic_load_balancing = false
	root.add_child(level)
	var agent = level.get_node(arguments[1])
	var target = level.get_node(arguments[2])
	for place in [target.position] + str_to_var(arguments[3]):
		target.position = place
		var ticks = 0
		while agent.position.distance_to(place) > 1.2 and ticks < MOST_TICKS:
			await physics_frame
			ticks += 1
		if ticks == MOST_TICKS:
			print("%s got no farther than %s toward %s." % [agent.name, agent.position, place])
			quit(1)
			return
	quit()
