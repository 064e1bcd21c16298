extends "res://test_case.gd"
## A mapper and a navigator with every default, and the manual's script.

const World := preload("res://support/world.gd")
const Chaser := preload("res://support/chaser.gd")


func test_an_enemy_reaches_a_player_who_stands_on_the_floor_and_follows_when_they_move():
	World.walled_yard(self)
	var mapper = NavigationMapper3D.new()
	add_child(mapper)
	var player = Node3D.new()
	player.position = Vector3(6, 0, -4)
	add_child(player)
	var enemy = _enemy(player, World.sphere(0.5), Vector3.ZERO, Vector3(-6, 2, -4))
	await mapper.bake_finished
	await _chase(enemy, player)
	player.position = Vector3(-4, 0, -9)
	await _chase(enemy, player)


func test_an_enemy_whose_origin_is_at_its_feet_takes_off_from_the_floor():
	World.walled_yard(self)
	var mapper = NavigationMapper3D.new()
	add_child(mapper)
	var player = Node3D.new()
	player.position = Vector3(6, 0, -4)
	add_child(player)
	var enemy = _enemy(player, CapsuleShape3D.new(), Vector3.UP, Vector3(-6, 0.01, -4))
	await mapper.bake_finished
	await _chase(enemy, player)


func _enemy(player, shape, shape_position, at):
	var enemy = Chaser.new()
	enemy.player = player
	enemy.position = at
	World.add_shape(enemy, shape, shape_position)
	var navigator = Navigator3D.new()
	navigator.name = "Navigator3D"
	enemy.add_child(navigator)
	add_child(enemy)
	return enemy


func _chase(enemy, player):
	var contacts = 0
	var reached = World.record(enemy.navigator.target_reached)
	var began = Time.get_ticks_msec()
	while reached.is_empty() and Time.get_ticks_msec() - began < 60000:
		await physics_frames(1)
		contacts += enemy.get_slide_collision_count()
	check(enemy.navigator.is_navigation_finished())
	check(enemy.global_position.distance_to(player.global_position) < 1.7, str(enemy.position))
	check_eq(contacts, 0)
