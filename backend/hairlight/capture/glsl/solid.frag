void main()
{
  // The depth range hugs the hair, for precision. What lies in front of that range must still hide it.
  gl_FragDepth = clamp(0.5 + 0.5 * hair_clip.x / hair_clip.y, 0.0, 1.0);
  color = vec4(0.0);
  dye = vec4(0.0);
}
