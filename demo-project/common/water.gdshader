// Ripples that stay in place in the world, so that what sails over them is seen to move.
shader_type spatial;

uniform vec3 deep : source_color = vec3(0.07, 0.2, 0.38);
uniform vec3 crest : source_color = vec3(0.12, 0.3, 0.5);

varying vec2 place;

void vertex() {
	place = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xz;
}

void fragment() {
	float wave = sin(place.y * 1.3 + 1.5 * sin(place.x * 0.6 + TIME * 0.5) + TIME * 0.7);
	wave += sin(place.x * 0.45 + place.y * 0.7 + 2.0 * sin(place.y * 0.23));
	ALBEDO = mix(deep, crest, smoothstep(1.3, 1.45, wave));
}
