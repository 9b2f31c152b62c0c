void main()
{
  vec2 share = 0.5 + 0.5 * position;
  gl_Position = u.to_clip * vec4(u.origin + share * u.size * u.cell, 0.0, 1.0);
  at = share * u.size;
}
