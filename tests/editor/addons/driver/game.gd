@tool
extends RefCounted
## Runs the scenes that the editor has saved.


## Runs a saved scene in a game of its own. See play.gd.
static func play(hands, path, agent, target, places):
	var arguments = ["--headless", "--", path, agent, target, var_to_str(places)]
	_run(hands, "play.gd", arguments, "%s follows %s" % [agent, target])


## Runs a saved scene with Debug > Visible Navigation. See watch.gd.
static func watch(hands, path):
	var arguments = ["--debug-navigation", "--audio-driver", "Dummy", "--", path]
	_run(hands, "watch.gd", arguments, "the game draws its navigation")


static func _run(hands, script, arguments, claim):
	var common = ["--path", ProjectSettings.globalize_path("res://"), "--fixed-fps", "60"]
	common += ["--script", "res://addons/driver/" + script]
	var output = []
	var code = OS.execute(OS.get_executable_path(), common + arguments, output, true)
	hands.check(code == 0, "%s: %s" % [claim, output])
