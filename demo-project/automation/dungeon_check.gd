extends "res://automation/check.gd"
## The hero must find the treasure of one maze, then set out through the next, and touch no wall.

const Dungeon := preload("res://dungeon/dungeon.gd")
const MAX_SECONDS := 70

var _hero: Node3D
var _touches := 0


func _initialize() -> void:
	var demo: Dungeon = await open("res://dungeon/dungeon.tscn")
	_hero = demo.get_node("Hero")
	for _second in MAX_SECONDS:
		if demo.treasures_found == 0:
			await fly(1.0, _watch)
	var found_at := _hero.position
	await fly(5.0, _watch)
	var way := _hero.position.distance_to(found_at)
	var figures := [demo.treasures_found, way, _touches]
	print("The hero found %d treasure, went on by %.0f m, and touched walls %d times." % figures)
	var is_success := demo.treasures_found > 0 and way > 4.0 and _touches == 0
	conclude(is_success, "the hero crossed rooms that were added while it walked")


func _watch() -> void:
	_touches += int(touches(_hero.position + Vector3.UP * 0.6, 0.33))
