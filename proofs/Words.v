(* Counting words. A word of n digits has the weight β^(−n), so all of one length together weigh 1. *)
From Coq Require Import Lra Lia.
From Verify Require Export Kraft.
Import ListNotations.
Open Scope R_scope.

Lemma total_of_part {A} (part whole : list A) (f : A -> R) :
  (forall a, 0 <= f a) -> NoDup part -> incl part whole -> total (over part f) <= total (over whole f).
Proof.
  intros nonneg distinct. revert whole. induction distinct as [|a part fresh _ IH]; intros whole inside.
  - now apply total_nonneg.
  - apply incl_cons_inv in inside as [(front & back & ->)%in_split others].
    assert (smaller : incl part (front ++ back)).
    { intros b member. destruct (in_elt_inv _ _ _ _ (others b member)) as [-> | ?]; easy. }
    apply IH in smaller. rewrite total_app in *. simpl. lra.
Qed.

Lemma distinct_images {A B} (items : list A) (h : A -> B) :
  (forall a b, In a items -> In b items -> h a = h b -> a = b) -> NoDup items -> NoDup (over items h).
Proof.
  intros injective distinct. induction distinct as [|a items fresh _ IH]; simpl in *; constructor; [|auto].
  intros (b & same & member)%in_map_iff. apply injective in same as ->; auto.
Qed.

Lemma distinct_blocks {A} (items : list A) n : NoDup items -> NoDup (blocks items n).
Proof.
  intros distinct. induction n as [|n shorter]; simpl; [now repeat constructor|].
  revert shorter. generalize (blocks items n). intros tails shorter.
  induction distinct as [|a items fresh _ IH]; simpl; [constructor|].
  assert (apart : forall tail, ~ In (a :: tail) (flat_map (fun b => over tails (cons b)) items)).
  { now intros tail (b & member & (? & [= -> _] & _)%in_map_iff)%in_flat_map. }
  revert IH apart. generalize (flat_map (fun b => over tails (cons b)) items). intros later ? apart.
  induction shorter as [|tail tails new _ IH']; simpl; [assumption | constructor; [|assumption]].
  intros [(? & [= ->] & ?)%in_map_iff | ?%apart]%in_app_or; easy.
Qed.

(* The words of n digits, or the messages of n letters. *)
Definition strings (symbols n : nat) : list (list nat) := blocks (seq 0 symbols) n.

Lemma in_strings symbols n w : In w (strings symbols n) <-> length w = n /\ all_below symbols w.
Proof.
  unfold strings. rewrite in_blocks. unfold incl, all_below, each. setoid_rewrite in_seq.
  split; intros [size bounded]; split; auto; intros a ?%bounded; lia.
Qed.

Lemma distinct_strings symbols n : NoDup (strings symbols n).
Proof. apply distinct_blocks, seq_NoDup. Qed.

Definition weight (beta : nat) (w : list nat) : R := Rpower (INR beta) (- INR (length w)).

Lemma weight_positive beta w : 0 < weight beta w.
Proof. apply exp_pos. Qed.

Lemma weight_nonneg beta w : 0 <= weight beta w.
Proof. apply exp_nonneg. Qed.

Lemma weight_nil beta : weight beta [] = 1.
Proof. unfold weight, Rpower. simpl. now rewrite Ropp_0, Rmult_0_l, exp_0. Qed.

Lemma weight_app beta u v : weight beta (u ++ v) = weight beta u * weight beta v.
Proof. unfold weight. now rewrite app_length, plus_INR, Ropp_plus_distr, Rpower_plus. Qed.

Lemma weight_of_strings beta n : (2 <= beta)%nat -> total (over (strings beta n) (weight beta)) = 1.
Proof.
  intros ?%base_above_one. rewrite (total_ext _ _ (fun _ => / INR beta ^ n)).
  - unfold strings. rewrite total_const, blocks_count, seq_length, pow_INR. field. apply pow_nonzero. lra.
  - intros w [<- _]%in_strings. unfold weight. rewrite Rpower_Ropp, Rpower_pow; lra.
Qed.

Lemma kraft_sum_of_code c :
  kraft_sum (codeword_lengths c) (INR (code_base c)) = total (over (codewords c) (weight (code_base c))).
Proof. unfold kraft_sum, codeword_lengths. now rewrite over_over. Qed.
