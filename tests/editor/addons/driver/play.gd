extends SceneTree
## Plays the tutorial's scene, and fails unless the drone arrives on the saved bake.


func _initialize():
	var level = load("res://tutorial.tscn").instantiate()
	level.get_node("NavigationMapper3D").auto_bake = NavigationMapper3D.BAKE_NEVER
	root.add_child(level)
	await create_timer(15.0).timeout
	quit(int(level.get_node("Drone").position.distance_to(level.get_node("Goal").position) > 1.01))
