// Blender shows its overlay buffer with a plain gamma of 2.2, and no view transform.
vec4 premultiplied(ivec2 texel)
{
  ivec2 pairs = ivec2(texelFetch(picture, clamp(texel, ivec2(0), ivec2(u.size) - 1), 0).rg);
  vec4 stored = vec4(pairs.x & 255, pairs.x >> 8, pairs.y & 255, pairs.y >> 8) / 255.0;
  return vec4(pow(stored.rgb, vec3(2.2)), 1.0) * stored.a;
}

void main()
{
  float share = 0.5 + 0.5 * across.x / across.y;
  if (share < u.span.x || share > u.span.y) {
    discard;
  }
  ivec2 first = ivec2(floor(at - 0.5));
  vec2 f = fract(at - 0.5);
  vec4 upper = mix(premultiplied(first), premultiplied(first + ivec2(1, 0)), f.x);
  vec4 lower = mix(premultiplied(first + ivec2(0, 1)), premultiplied(first + ivec2(1, 1)), f.x);
  color = mix(upper, lower, f.y) * u.opacity;
}
