// A player and a camera in Hazel's style, for its Physics2D scene.

using System;
using Hazel;

namespace Sandbox
{
	public class Player : Entity
	{
		public float Speed;

		private Rigidbody2DComponent m_Body;

		void OnCreate()
		{
			m_Body = GetComponent<Rigidbody2DComponent>();
			Console.WriteLine($"> {m_Body.Entity.ID} is {m_Body.Type}; text: {GetComponent<TextComponent>() != null}");
		}

		void OnUpdate(float ts)
		{
			Vector2 push = new Vector2(Held(KeyCode.D) - Held(KeyCode.A), Held(KeyCode.W));
			m_Body.ApplyLinearImpulse(push * (Speed * ts), true);
			if (Input.IsKeyDown(KeyCode.Space))
				m_Body.Type = Rigidbody2DComponent.BodyType.Static;
		}

		private static float Held(KeyCode key) => Input.IsKeyDown(key) ? 1.0f : 0.0f;
	}

	public class Camera : Entity
	{
		public float DistanceFromPlayer;

		void OnUpdate(float ts)
		{
			Player player = FindEntityByName("Player").As<Player>();
			Translation = new Vector3(player.Translation.XY, DistanceFromPlayer);
		}
	}
}
