// Casts a row of rays at a level, and walks a player through it: Sample PACK KEY.pub

using System;
using System.IO;
using System.Linq;
using Hullpack;

internal static class Program
{
    private const float Tick = 1f / 60;
    private const ulong Player = 1;

    private static int Main(string[] arguments)
    {
        try
        {
            string key = File.ReadAllText(arguments[1]);
            using (Pack pack = Pack.Open(arguments[0], key))
            using (Pack copy = Pack.FromBytes(File.ReadAllBytes(arguments[0]), key))
            using (var world = new World(Native.HP_BACKEND_RAPIER))
            {
                world.Instantiate(pack);
                world.Reload(pack, copy); // As after a new cook.
                Survey(world);
                Walk(world);
            }
            return 0;
        }
        catch (HullpackException error)
        {
            Console.Error.WriteLine($"{error.Status}: {error.Message}");
            return 1;
        }
    }

    private static void Survey(World world)
    {
        HpRay[] rays = new[] { 0f, 10f, 50f }.Select(x => new HpRay(new HpVec3(x, 10, 0), new HpVec3(0, -1, 0))).ToArray();
        var hits = new HpHit[rays.Length];
        world.CastRays(rays, hits);
        foreach (HpHit hit in hits)
            Console.WriteLine(hit.body.id == 0 ? "nothing" : $"{world.Describe(hit.body).name} is {hit.distance} m below");
    }

    private static void Walk(World world)
    {
        var player = default(HpCharacterInfo);
        world.AddCharacter(Player, new HpVec3(0, 0, 0));
        for (int tick = 0; tick < 120; tick++)
        {
            world.Step(Tick);
            player = world.Walk(Player, new HpVec3(6, 0, 0), 0, Tick);
        }
        Console.WriteLine(FormattableString.Invariant($"the player ends at x = {player.position.x:F2}"));
    }
}
