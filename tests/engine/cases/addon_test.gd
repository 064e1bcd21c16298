extends "res://test_case.gd"
## The addon loads, under the physics settings that the run asked for.


func test_the_extension_is_loaded():
	check(GDExtensionManager.is_extension_loaded("res://addons/voxnav/voxnav.gdextension"))


func test_physics_has_its_own_thread_only_when_asked():
	var threaded = ProjectSettings.get_setting_with_override("physics/3d/run_on_separate_thread")
	check_eq(threaded, OS.has_feature("physics_thread"))
