@tool
extends EditorPlugin
## Runs the steps, and quits.

const Hands := preload("hands.gd")
const STEPS := [
	preload("five_minutes.gd"),
	preload("baking.gd"),
	preload("sharing.gd"),
	preload("gizmos.gd"),
	preload("old_bake.gd")
]


func _ready():
	var hands = Hands.new()
	add_child(hands)
	await hands.wait(2.0)
	await hands.until(
		func(): return not EditorInterface.get_resource_filesystem().is_scanning(), "scan"
	)
	for steps in STEPS:
		await steps.new().run(hands)
	print("Success: the editor did all that it should." if hands.failures == 0 else "Failure.")
	EditorInterface.save_all_scenes()
	await hands.wait(0.5)
	get_tree().quit(hands.failures)
