// Shades a pixel's samples and averages them. Positions are along the camera's axes, in radii of the groom.

// How much of a light gets through to p, judged by how deep p lies under the outermost hair.
float exposure(int light, vec3 p, vec2 offset, float reach)
{
  vec3 at = (u.lights[light] * vec4(p, 1.0)).xyz * 0.5 + 0.5;
  ivec2 texel = clamp(ivec2(at.xy * float(MAP) + offset), ivec2(0), ivec2(MAP - 1));
  float outermost = light == 0 ? texelFetch(lamp_map, texel, 0).r :
                                 texelFetch(sky_map, texel + ivec2((light - 1) * MAP, 0), 0).r;
  return exp(-max(at.z - outermost, 0.0) / reach);
}

float across(vec3 tangent, vec3 direction)
{
  float c = dot(tangent, direction);
  return max(1.0 - c * c, 1e-6);
}

void main()
{
  int samples = int(u.samples);
  ivec2 first = ivec2(gl_FragCoord.xy) * samples;
  vec3 halfway = normalize(u.lamp.xyz + vec3(0.0, 0.0, 1.0));
  vec4 sum = vec4(0.0);
  float covered = 0.0;
  for (int i = 0; i < samples * samples; i++) {
    ivec2 texel = first + ivec2(i % samples, i / samples);
    vec4 strand = texelFetch(strands, texel, 0);
    if (strand.a == 0.0) {
      continue;
    }
    vec3 ndc = vec3((vec2(texel) + 0.5) / u.size, texelFetch(depths, texel, 0).r) * 2.0 - 1.0;
    vec4 unprojected = u.from_clip * vec4(ndc, 1.0);
    vec3 p = unprojected.xyz / unprojected.w;
    vec3 tangent = vec3(strand.xy, sqrt(max(1.0 - dot(strand.xy, strand.xy), 0.0)));
    // Each strand has its own offset into the shadow maps and its own tilt: soft shadows, and a broken highlight.
    vec4 random = fract(floor(strand.z * 1024.0) * vec4(0.7548777, 0.5698403, 0.6180340, 0.4142136));
    vec2 jitter = random.xy - 0.5;
    // The samples of a pixel read neighboring texels, which filters the maps at no cost.
    vec2 spread = 3.0 * ((vec2(texel - first) + 0.5) / u.samples - 0.5);
    vec2 turned = vec2(-jitter.y, jitter.x);

    float sky = 0.0;
    for (int light = 1; light < LIGHTS; light++) {
      sky += light % 2 == 0 ? exposure(light, p, spread + 14.0 * turned, 0.03) :
                              exposure(light, p, spread + 4.0 * jitter, 0.016);
    }
    sky /= float(LIGHTS - 1);
    float lit = (exposure(0, p, spread + 3.0 * jitter, 0.015) + exposure(0, p, spread + 12.0 * turned, 0.03) +
                 exposure(0, p, spread - 30.0 * jitter, 0.06)) / 3.0;
    float gloss = across(normalize(tangent + (random.z - 0.5) * 0.16 * halfway), halfway);
    float highlight = 0.75 * pow(gloss, 36.0) + 0.2 * pow(gloss, 6.0);
    float shading = 0.05 + 0.8 * sky + lit * (0.25 * sqrt(across(tangent, u.lamp.xyz)) + highlight);

    float roundness = 1.0 - 0.6 * max(strand.a - 1.0, 0.0);
    sum += vec4(mix(0.05, 1.0, strand.z) * roundness, shading * roundness, random.w, min(strand.a, 1.0));
    covered += 1.0;
  }
  vec4 mean = sum / max(covered, 1.0);
  // Strands are drawn at least a sample wide. One that crosses the pixel alone gets back its thinness.
  float coverage = covered / float(samples * samples);
  float solid = mix(max(sqrt(mean.a), 0.5), 1.0, smoothstep(0.35, 1.0, coverage));
  color = vec4(mean.r, pow(mean.g / BRIGHTEST, 0.4545), mean.b, coverage * solid);
}
