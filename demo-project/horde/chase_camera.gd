extends "res://common/chase_camera.gd"
## Leaves the left button to the player.


func _unhandled_input(event: InputEvent) -> void:
	var motion := event as InputEventMouseMotion
	if not motion or motion.button_mask != MOUSE_BUTTON_MASK_LEFT:
		super(event)
