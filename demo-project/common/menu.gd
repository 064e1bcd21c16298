extends HBoxContainer
## A button for each demo.

const SCENES: Dictionary[String, String] = {
	"Drone chase": "res://drone_chase/drone_chase.tscn",
	"Doors": "res://doors/doors.tscn",
	"Swarm": "res://swarm/swarm.tscn",
	"Pack": "res://pack/pack.tscn",
	"House": "res://house/house.tscn",
	"Birds": "res://birds/birds.tscn",
}


func _ready() -> void:
	for title in SCENES:
		var button := Button.new()
		button.text = title
		button.toggle_mode = true
		button.button_pressed = SCENES[title] == owner.scene_file_path
		button.pressed.connect(get_tree().change_scene_to_file.bind(SCENES[title]))
		add_child(button)
