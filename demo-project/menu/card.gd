extends Button
## Opens a demo.

@export_file("*.tscn") var scene := ""


func _pressed() -> void:
	get_tree().change_scene_to_file(scene)
