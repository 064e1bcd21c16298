extends Node3D
## Passes if the README's enemy gets round the wall to the player, and touches nothing.

const MAX_TICKS := 3600

@onready var _enemy: CharacterBody3D = $Enemy
@onready var _player: Node3D = $Player


func _ready() -> void:
	# Simulated time races ahead of the bake's thread, and leaves searches no share of a frame.
	NavigatorManager.get_singleton().dynamic_load_balancing = false
	await $NavigationMapper3D.bake_finished
	var failure := await _chase()
	print("Failure: %s." % failure if failure else "Success: the enemy went round the wall.")
	get_tree().quit(1 if failure else 0)


func _chase() -> String:
	for _tick in MAX_TICKS:
		await get_tree().physics_frame
		if _enemy.get_slide_collision_count() > 0:
			return "the enemy touched the wall at %s" % _enemy.position
		if _enemy.position.distance_to(_player.position) < 1.5:
			return ""
	return "the enemy got no farther than %s" % _enemy.position
