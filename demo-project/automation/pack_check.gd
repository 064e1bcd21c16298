extends "res://automation/check.gd"
## With blocking on, the pack must close round its target. With it off, agents that give way
## often do so too, so that gap is only printed.

const Pack := preload("res://pack/pack.gd")
const SECONDS := 16.0


func _initialize() -> void:
	var demo: Pack = await open("res://pack/pack.tscn")
	demo.release()
	await fly(SECONDS)
	var with_blocking := demo.widest_gap()
	demo.switch.button_pressed = false
	await fly(SECONDS)
	var without := demo.widest_gap()
	print("The widest gap is %.0f° with blocking, and %.0f° without." % [with_blocking, without])
	conclude(with_blocking < 90.0, "blocking made the pack surround its target")
