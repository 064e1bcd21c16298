extends CharacterBody3D
## A walker that moves itself by the manual's script.

const World := preload("res://support/world.gd")

var navigator := Navigator3D.new()
var speed := 4.0


## Its origin is `origin_height` over its feet. It passes through other agents.
func _init(parent, feet, radius := 0.4, origin_height := 0.0):
	var capsule = CapsuleShape3D.new()
	capsule.radius = radius
	capsule.height = 1.8
	World.add_shape(self, capsule, Vector3.UP * (0.9 - origin_height))
	collision_layer = 0
	position = feet + Vector3.UP * origin_height
	navigator.settings.agent_type = NavPathSettings.AGENT_WALKER
	add_child(navigator)
	parent.add_child(self)
	# With physics on its own thread a new body is only queued, until a getter flushes it.
	PhysicsServer3D.body_get_space(get_rid())


func _physics_process(delta):
	velocity = Vector3.UP * velocity.y + get_gravity() * delta
	if not navigator.is_navigation_finished():
		var way = (navigator.get_next_path_position() - global_position).slide(Vector3.UP)
		velocity += way.normalized() * speed
	navigator.move_and_climb()


func describe() -> String:
	var values = [position, speed, navigator.get_next_path_position(), navigator.target_position]
	return "at %s, at %s m/s, heading for %s, bound for %s" % values
