extends "res://automation/check.gd"
## The player must walk out of the first land that was baked, with the companion close behind.

const Endless := preload("res://endless/endless.gd")

var _demo: Endless
var _farthest := 0.0


func _initialize() -> void:
	_demo = await open("res://endless/endless.tscn")
	await fly(20.0, _watch)
	var mapper: NavigationMapper3D = _demo.get_node("NavigationMapper3D")
	var way := _demo.player.position.length()
	print("The player went %.0f m, and the companion was at most %.1f m away." % [way, _farthest])
	var is_success := way > 110.0 and _farthest < 8.0 and not mapper.is_known(Vector3.ZERO)
	conclude(is_success, "the companion kept up, and the land behind was dropped")


func _watch() -> void:
	_farthest = maxf(_farthest, _demo.companion.position.distance_to(_demo.player.position))
