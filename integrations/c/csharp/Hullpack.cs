// The common calls, with exceptions and IDisposable. For all others, pass a Handle to the class Native.
// It keeps to C# 7 and to .NET Standard 2.0, which both Unity and Godot compile.

using System;
using System.Text;

namespace Hullpack
{
    /// <summary>A call that the library refused.</summary>
    public sealed class HullpackException : Exception
    {
        private HullpackException(HpStatus status, string message) : base(message)
        {
            Status = status;
        }

        public HpStatus Status { get; }

        /// <summary>Throws unless a call of Native succeeded. Call it on the same thread, and at once.</summary>
        public static unsafe void Check(HpStatus status)
        {
            if (status == HpStatus.Ok)
                return;
            byte* message = Native.hp_last_error();
            int length = 0;
            while (message[length] != 0)
                length++;
            throw new HullpackException(status, Encoding.UTF8.GetString(message, length));
        }
    }

    public unsafe partial struct HpText
    {
        public override string ToString() => data == null ? "" : Encoding.UTF8.GetString(data, (int)length);

        /// <summary>A string as the library takes it, with a zero at its end.</summary>
        public static byte[] Encode(string text) =>
            text.IndexOf('\0') < 0 ? Encoding.UTF8.GetBytes(text + "\0") : throw new ArgumentException("it holds a zero");
    }

    public partial struct HpVec3
    {
        public HpVec3(float x, float y, float z)
        {
            this.x = x;
            this.y = y;
            this.z = z;
        }
    }

    public unsafe partial struct HpRay
    {
        public HpRay(HpVec3 origin, HpVec3 direction, float maxDistance = float.PositiveInfinity) : this()
        {
            size = (uint)sizeof(HpRay);
            this.origin = origin;
            this.direction = direction;
            max_distance = maxDistance;
        }
    }

    /// <summary>A signed collision pack.</summary>
    public sealed unsafe class Pack : IDisposable
    {
        private Pack(HpPack handle)
        {
            Handle = handle;
        }

        ~Pack() => Native.hp_pack_release(Handle);

        public HpPack Handle { get; private set; }

        /// <summary>Maps a file. The key is the text of a .pub file, or 64 hex digits.</summary>
        public static Pack Open(string path, string trustedKey) => Open(HpText.Encode(path), trustedKey, true);

        /// <summary>Copies a pack from a TextAsset, a download or an archive.</summary>
        public static Pack FromBytes(byte[] bytes, string trustedKey) => Open(bytes, trustedKey, false);

        public void Dispose()
        {
            Native.hp_pack_release(Handle);
            Handle = default(HpPack);
            GC.SuppressFinalize(this);
        }

        private static Pack Open(byte[] source, string trustedKey, bool isPath)
        {
            fixed (byte* bytes = source, key = HpText.Encode(trustedKey))
            {
                HpPack pack;
                byte* firstKey = key;
                var options = new HpOpenOptions
                {
                    size = (uint)sizeof(HpOpenOptions),
                    flags = isPath ? 0 : Native.HP_OPEN_COPY,
                    keys = &firstKey,
                    key_count = (UIntPtr)1,
                };
                HullpackException.Check(isPath
                    ? Native.hp_pack_open(bytes, &options, &pack)
                    : Native.hp_pack_open_memory(bytes, (UIntPtr)source.Length, null, null, &options, &pack));
                return new Pack(pack);
            }
        }
    }

    /// <summary>Bodies and characters. Any number of threads may query it at once.</summary>
    public sealed unsafe class World : IDisposable
    {
        public World(uint backend = Native.HP_BACKEND_BUILT_IN)
        {
            HpWorld world;
            var options = new HpWorldOptions { size = (uint)sizeof(HpWorldOptions), backend = backend };
            HullpackException.Check(Native.hp_world_create(&options, &world));
            Handle = world;
        }

        ~World() => Native.hp_world_release(Handle);

        public HpWorld Handle { get; private set; }

        public HpLevel Instantiate(Pack pack, HpTransform transform = default(HpTransform))
        {
            HpLevel level;
            Check(Native.hp_world_instantiate(Handle, pack.Handle, &transform, &level), pack);
            return level;
        }

        public HpLevel SpawnPrefab(Pack pack, string prefab, HpTransform transform)
        {
            HpLevel level;
            fixed (byte* name = HpText.Encode(prefab))
                Check(Native.hp_world_spawn_prefab(Handle, pack.Handle, name, &transform, &level), pack);
            return level;
        }

        /// <summary>Takes every instance of one pack to a newer one.</summary>
        public void Reload(Pack older, Pack newer) =>
            Check(Native.hp_world_reload(Handle, older.Handle, newer.Handle, null), older, newer);

        public bool CastRay(HpRay ray, out HpHit hit)
        {
            var found = new HpHit { size = (uint)sizeof(HpHit) };
            Check(Native.hp_world_cast_ray(Handle, &ray, null, &found));
            hit = found;
            return found.body.id != 0;
        }

        /// <summary>Writes a hit for each ray, whose body is 0 for a miss. It allocates nothing.</summary>
        public void CastRays(HpRay[] rays, HpHit[] hits)
        {
            if (hits.Length < rays.Length)
                throw new ArgumentException("there must be a hit for each ray", nameof(hits));
            if (rays.Length == 0)
                return;
            rays[0].size = (uint)sizeof(HpRay);
            hits[0].size = (uint)sizeof(HpHit);
            fixed (HpRay* firstRay = rays)
            fixed (HpHit* firstHit = hits)
                Check(Native.hp_world_cast_rays(Handle, firstRay, (UIntPtr)rays.Length, null, firstHit));
        }

        /// <summary>Its name is borrowed, so turn that into a string before the world changes.</summary>
        public HpBodyInfo Describe(HpBody body)
        {
            var info = new HpBodyInfo { size = (uint)sizeof(HpBodyInfo) };
            Check(Native.hp_body_describe(Handle, body, &info));
            return info;
        }

        public void Step(float seconds) => Check(Native.hp_world_step(Handle, seconds));

        public void AddCharacter(ulong character, HpVec3 feet) =>
            Check(Native.hp_character_add(Handle, character, null, feet));

        public HpCharacterInfo Walk(ulong character, HpVec3 wish, float jump, float seconds)
        {
            var walk = new HpWalk { size = (uint)sizeof(HpWalk), wish = wish, jump = jump };
            var info = new HpCharacterInfo { size = (uint)sizeof(HpCharacterInfo) };
            Check(Native.hp_character_walk(Handle, character, &walk, null, seconds, &info));
            return info;
        }

        public void Dispose()
        {
            Native.hp_world_release(Handle);
            Handle = default(HpWorld);
            GC.SuppressFinalize(this);
        }

        // A finalizer could otherwise release a handle while the call that uses it is under way.
        private void Check(HpStatus status, Pack used = null, Pack alsoUsed = null)
        {
            HullpackException.Check(status);
            GC.KeepAlive(used);
            GC.KeepAlive(alsoUsed);
            GC.KeepAlive(this);
        }
    }
}
